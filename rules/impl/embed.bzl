"""The generated sources of `hhc`."""

load(":paths.bzl", "path_in_repository")
load(":version.bzl", "LETTER_NUMBER", "compiler_version")

def _embedded_files_impl(ctx):
    lines = ['#include "compiler/driver/embedded.h"', "namespace hh::compiler {"]
    entries = []
    for index, file in enumerate(ctx.files.srcs):
        start, end = ["hh_{}_{}_{}".format(ctx.attr.function, index, edge) for edge in ["start", "end"]]
        lines.append('asm(R"(.pushsection .rodata; {}: .incbin "{}"; {}: .popsection)");'.format(start, file.path, end))
        lines.append('extern "C" const char {}[], {}[];'.format(start, end))
        entries.append('{{"{}", {{{}, {}}}}}'.format(path_in_repository(file), start, end))
    lines += [
        "std::span<const EmbeddedFile> {}() {{".format(ctx.attr.function),
        "  static const EmbeddedFile files[] = {{{}}};".format(", ".join(entries)),
        "  return files;",
        "}}",
    ]
    ctx.actions.write(ctx.outputs.out, "\n".join(lines) + "\n")

embedded_files = rule(
    implementation = _embedded_files_impl,
    doc = "C++ source for a function of compiler/driver/embedded.h. Compiling it needs `srcs` as inputs.",
    attrs = {
        "function": attr.string(),
        "out": attr.output(),
        "srcs": attr.label_list(allow_files = True),
    },
)

def _version_source_impl(ctx):
    ctx.actions.write(ctx.outputs.out, "\n".join([
        '#include "compiler/driver/embedded.h"',
        'const char* const hh::compiler::kCompilerVersion = "{}";'.format(compiler_version(ctx)),
        "const std::uint16_t hh::compiler::kCompilerLetter = {};\n".format(LETTER_NUMBER),
    ]))

version_source = rule(implementation = _version_source_impl, attrs = {"out": attr.output()})
