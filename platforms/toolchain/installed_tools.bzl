"""Records which compilers and emulators are installed.

The records are inputs of the actions that use those tools, so an upgraded tool never reuses a
cached result.
"""

load(":cores.bzl", "CORES")

_EMULATORS = ["qemu-arm", "qemu-ppc", "qemu-system-arm"]

_BUILD = """\
exports_files(glob(["*.txt"]))
filegroup(name = "compilers", srcs = glob(["*g++.txt"], exclude = ["clang++.txt"]), visibility = ["//visibility:public"])
sh_test(name = "same_tools", srcs = ["same_tools.sh"], args = ["$(rootpath versions.txt)"], data = ["versions.txt"], size = "small")
"""

def _run(ctx, program, *arguments):
    path = ctx.path("/usr/bin/" + program)
    ctx.watch(path)
    if not path.exists:
        fail("{} is not installed; run ./hh setup".format(path))
    ctx.watch(path.realpath)
    return ctx.execute([path] + list(arguments), environment = {"LC_ALL": "C"})

def _version(ctx, program):
    return _run(ctx, program, "--version").stdout.splitlines()[0] + "\n"

def _include_directories(ctx, compiler):
    log = _run(ctx, compiler, "-E", "-v", "-xc++", "-no-canonical-prefixes", "/dev/null").stderr
    listing = log.split("#include <...> search starts here:\n")[1].split("End of search list.")[0]
    paths = [ctx.path(line.strip()) for line in listing.splitlines()]
    return [str(path) for path in paths] + [str(path.realpath) for path in paths]

def _installed_tools_impl(ctx):
    includes = {}
    programs = list(_EMULATORS)
    for compiler, prefix in {core.compiler: core.prefix for core in CORES.values()}.items():
        ctx.watch("/usr/bin/" + compiler)

        # Only the fuzzers need Clang.
        is_absent = compiler == "clang++" and not ctx.path("/usr/bin/" + compiler).exists
        includes[compiler] = [] if is_absent else _include_directories(ctx, compiler)
        ctx.file(compiler + ".txt", "" if is_absent else _version(ctx, compiler) + _version(ctx, prefix + "ld"))
        programs += [] if compiler == "clang++" else [compiler, prefix + "ld"]
    ctx.file("versions.txt", "".join(["/usr/bin/{} {}".format(it, _version(ctx, it)) for it in programs]))
    ctx.symlink(Label(":same_tools.sh"), "same_tools.sh")
    ctx.file("qemu.txt", "".join([_version(ctx, emulator) for emulator in _EMULATORS]))
    ctx.file("includes.bzl", "INCLUDE_DIRECTORIES = {}\n".format(includes))
    ctx.file("BUILD", _BUILD)

installed_tools = repository_rule(implementation = _installed_tools_impl, configure = True)
