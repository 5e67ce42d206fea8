"""`hhc` and `hhi` as commands."""

import os
import struct
import subprocess
import zlib
from pathlib import Path

import pytest

TOOLS = {"hhc": Path("compiler/hhc").absolute(), "hhi": Path("platforms/linux/hhi").absolute()}


@pytest.fixture
def call(tmp_path):
    def call(tool, *words, expect=0):
        done = subprocess.run([TOOLS[tool], *words], cwd=tmp_path, capture_output=True, check=False)
        assert done.returncode == expect, done.stderr
        return done.stdout, done.stderr.decode()

    return call


@pytest.fixture
def image_of(call, tmp_path):
    def image_of(source, *options):
        (tmp_path / "a.hl").write_text(source)
        call("hhc", *options, "a.hl")
        return (tmp_path / "a.hlo").read_bytes()

    return image_of


def test_files_are_read_in_order_as_one_program(call, tmp_path):
    (tmp_path / "a.hl").write_text("#define A\n(def-syntax N 6)")
    (tmp_path / "b.hl").write_text("#ifdef A\n(print (* N 7))\n#endif")
    call("hhc", "a.hl", "b.hl")
    assert call("hhi", "b.hlo") == (b"42", "")


def test_every_truncation_and_every_bit_flip_is_refused_before_anything_runs(
    call, image_of, tmp_path
):
    image = image_of('(def (f x) (print "ran" x \'(1 a))) (f 1) (f 2)')
    assert call("hhi", "a.hlo")[0].startswith(b"ran")
    cut = [image[:size] for size in range(len(image))]
    number = int.from_bytes(image, "little")
    flipped = [(number ^ 1 << bit).to_bytes(len(image), "little") for bit in range(8 * len(image))]
    for damaged in cut + flipped:
        (tmp_path / "bad.hlo").write_bytes(damaged)
        output, complaint = call("hhi", "bad.hlo", expect=2)
        assert output == b""
        assert "truncated" in complaint or len(damaged) == len(image)


def test_an_image_for_another_seed_is_refused_as_such(call, image_of):
    image_of("(print 1)", "--board", "microbit")
    assert "another configuration" in call("hhi", "a.hlo", expect=2)[1]


@pytest.mark.parametrize(
    ("source", "option", "message"),
    [
        ("(def (f l n) (if n (f (cons n l) (- n 1)))) (f nil 5000)", "--heap", "out of memory"),
        ("(def (f n) (if n (+ 1 (f (- n 1))) 0)) (f 5000)", "--stack", "stack overflow"),
    ],
)
def test_memory_is_bounded_by_the_options(call, image_of, source, option, message):
    image_of(source)
    call("hhi", "a.hlo")
    assert message in call("hhi", option, "8192", "a.hlo", expect=1)[1]


def test_output_that_cannot_be_written_is_not_success(image_of, tmp_path):
    image_of("(print 1)")
    with open("/dev/full", "wb") as full:
        assert subprocess.call([TOOLS["hhi"], tmp_path / "a.hlo"], stdout=full) == 3


def test_an_error_shows_place_line_and_a_near_name_and_writes_nothing(call, tmp_path):
    (tmp_path / "a.hl").write_text("(print 1)\n(print (revrese nil))\n")
    lines = call("hhc", "a.hl", expect=2)[1].splitlines()
    assert lines[0] == "a.hl:2:9: error: unknown name 'revrese'; did you mean 'reverse'?"
    assert lines[1].index("revrese") == lines[2].index("^")
    assert not (tmp_path / "a.hlo").exists()


def test_a_source_file_is_never_overwritten(call, tmp_path):
    for name in ("a.hl", "b.hl", "c.hlo"):
        (tmp_path / name).write_text("(print 1)")
    call("hhc", "-o", "b.hl", "a.hl", expect=2)
    call("hhc", "c.hlo", expect=2)
    assert (tmp_path / "b.hl").read_text() == (tmp_path / "c.hlo").read_text() == "(print 1)"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["hhc"], "no source file"),
        (["hhc", "absent.hl"], "cannot read absent.hl"),
        (["hhc", "."], "cannot read ."),
        (["hhc", "--board", "microbyte", "a.hl"], "microbit"),
        (["hhc", "--config", "most", "a.hl"], "minimal"),
        (["hhi"], "no image"),
        (["hhi", "absent.hlo"], "absent.hlo: No such file"),
        (["hhi", "--heap", "-1", "a.hlo"], "a number of bytes"),
    ],
)
def test_wrong_usage_is_explained(call, words, message):
    assert message in call(*words, expect=2)[1]


def test_a_builtin_that_the_target_lacks_is_an_error_that_names_both(call, tmp_path):
    (tmp_path / "a.hl").write_text('(crypto-hash "")')
    call("hhc", "a.hl")
    complaint = call("hhc", "--config", "minimal", "a.hl", expect=2)[1]
    assert "configuration 'minimal' of board 'host' lacks the builtin 'crypto-hash'" in complaint


def test_inspect_says_what_an_image_needs(call, image_of):
    image_of("(print 1)", "--board", "microbit", "--config", "minimal")
    text = call("hhc", "--inspect", "a.hlo")[0].decode()
    assert f"interpreter: {call('hhi', '--version')[0].decode()}" in text
    assert "microbit-minimal" in text
    assert "-full" not in text
    assert "host" not in text


def test_inspect_reads_any_version_and_refuses_damage(call, tmp_path):
    start, rest = b"HHL\x18" + struct.pack("<I", 24), struct.pack("<I4H", 0xABC, 3, 77, 10, 28)
    image = start + struct.pack("<I", zlib.crc32(start + rest, 0xABC)) + rest
    (tmp_path / "a.hlo").write_bytes(image)
    text = call("hhc", "--inspect", "a.hlo")[0].decode()
    assert "interpreter: 3.77.10\ncompiler:    3.77.10ab\n" in text
    assert "0x00000abc" in text
    (tmp_path / "a.hlo").write_bytes(image[:-1])
    assert "truncated" in call("hhc", "--inspect", "a.hlo", expect=2)[1]


def test_the_bound_on_each_thread_is_printed(call, tmp_path):
    (tmp_path / "a.hl").write_text("(def (f a) (sleep 1) a)\n(run-threads 1 (f 2))")
    assert call("hhc", "--threads", "a.hl")[0].decode().splitlines() == [
        "a.hl:2:14: at most 72 bytes while it waits",
        "a.hl:2:16: at most 76 bytes while it waits",
    ]


def test_a_program_can_start_another_and_wait_for_it(call, image_of):
    image_of("""(if (= (unix-fork) 0) (unix-exec "/bin/echo" '("echo" "-n" "child ") nil))
                (def (reap) (or (unix-wait) (do (sleep 1000) (reap))))
                (print (reap))""")
    assert call("hhi", "a.hlo")[0] == b"child T"


def test_the_embedder_sets_how_many_streams_may_be_open(call, image_of):
    image_of("""(def (fill all)
                  (catch (fill (cons (open-string "") all)) stream-exception (len all)))
                (print (fill nil))""")
    assert call("hhi", "--streams=300", "a.hlo")[0] == b"300"


@pytest.mark.parametrize(
    ("source", "warning"),
    [
        ("(def (f) (set idle 1) 2)", "1:15: warning: 'idle' is never used"),
        ("(def (f) (let a 1 2))", "'a' is never used"),
        ('(def (f x) (+ x "1"))', "1:12: warning: this call must fail: an argument has the wrong"),
        ("(def (f x) (strlen 3))", "wrong type"),
        ("(def (f x) (/ x 0))", "it divides by zero"),
        ("(def (f x) (len x x))", "'len' takes 1 argument, not 2"),
        ("(def (f x) (set _idle 1) (let a 1 (+ a (len nil))))", ""),
    ],
)
def test_the_compiler_warns_about_likely_mistakes(call, tmp_path, source, warning):
    (tmp_path / "a.hl").write_text(source)
    printed = call("hhc", "a.hl")[1]
    if warning:
        assert warning in printed
    else:
        assert printed == ""


def test_a_listing_shows_the_source(call, tmp_path):
    (tmp_path / "a.hl").write_text("(set a (available-mem))\n(print (car a))")
    listing = call("hhc", "-S", "-g", "a.hl")[0].decode()
    assert "Car" in listing.partition("; a.hl:2: (print (car a))\n")[2]


def test_an_extension_reaches_the_compiler_the_seed_and_the_manual(call, image_of):
    target = Path("examples/extension/modbus-host.json").absolute()
    image_of('#ifdef MODBUS\n(print (crc16 ""))\n#endif', "--target", target)
    assert "another configuration" in call("hhi", "a.hlo", expect=2)[1]
    image_of("(def (crc16 crc16-of-nothing) 1) (crc16 2)", "--target", target)
    manual = target.with_suffix(".html").read_text()
    assert all(
        text in manual for text in ("(crc16 S): the Modbus", "65535", "(sleep microseconds)")
    )


def test_an_event_loop_goes_on_while_its_program_waits(image_of, tmp_path):
    image_of("""(def (spin) (if (not (channel-receive 'done 0)) (do (sleep 1000) (spin))))
                (run-threads (spin) (do (print (stream-read-line (open-file "/dev/stdin" 'read)))
                                        (channel-send 'done t)))""")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(["examples/embedding/event_loop", tmp_path / "a.hlo"], **pipes) as loop:
        assert [loop.stderr.readline() for _ in range(2)] == [b"tick\n"] * 2
        assert loop.communicate(b"hello\n")[0] == b"hello\n"
    assert loop.returncode == 0


def test_a_pipe_whose_reader_has_gone_is_a_failure_that_can_be_caught(call, image_of, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    image_of("""(set reader (open-file "pipe" 'read))
                (set writer (open-file "pipe" 'write))
                (stream-close reader)
                (print (catch (stream-write writer "a") stream-exception (stream-failure)))""")
    assert call("hhi", "a.hlo")[0] == b"disconnected"
