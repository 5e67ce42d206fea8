"""Tests what an eavesdropper can see, and which units may send unencrypted messages."""

import random
import subprocess
from collections import defaultdict

import pytest
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

from appdist.admin.assignments import assign
from appdist.admin.backup import back_up, restore
from appdist.admin.provisioning import Identity
from appdist.admin.registry import Image, Scope
from tests.appdist import wire
from tests.appdist.fleet import eventually, status_of
from tests.appdist.wire import POLL, START, Client

UNIT_SCOPE = Scope("u")


def leaks(secrets, tapped):
    """Returns the 12-byte pieces of `secrets` that appear in the tapped messages.

    A piece of that length does not appear in cipher text by chance.
    """
    pieces = {text[start : start + 12] for text in secrets for start in range(len(text) - 11)}
    line = b"".join(tapped)
    return {piece for piece in pieces if piece in line}


@pytest.mark.parametrize("board", ["host", "microbit"])
def test_a_tap_finds_no_text_and_no_nonce_with_two_texts(fleet, board):
    """The unit is reset, the database is restored, and each request is sent twice."""
    tapped, directions = [], []

    def tap(message, is_upward):
        tapped.append(message)
        directions.append(is_upward)
        return [message, message] if is_upward else [message]

    line = fleet.enter_context(wire.Line(fleet.server.port, tap))
    identity = fleet.enrol(board=board, port=line.port)
    fleet.registry.configure(UNIT_SCOPE, {1: b"a confidential setting"})
    fleet.release("confidential-name", board)
    back_up(fleet.registry, fleet.folder / "backup")
    for text in (b"a confidential message", b"another, after the restore"):
        fleet.registry.send(UNIT_SCOPE, 20, {1: text})
        with fleet.power_on(board=board, port=line.port) as unit:
            eventually(lambda text=text: {1: text} in fleet.measurements(20))
            unit.kill()
        restore(fleet.folder, fleet.folder / "backup")
        fleet.registry.rows("UPDATE units SET epoch = 0")

    ((image,),) = fleet.registry.rows("SELECT bytes FROM images")
    secrets = [image, b"a confidential setting", b"a confidential message", b"confidential-name"]
    assert leaks(secrets, tapped) == set()

    opened, texts, nonces = [], defaultdict(set), []
    for message, is_upward in zip(list(tapped), directions, strict=False):
        header, _ = wire.decode(message)
        sealed = header.pop(wire.SEALED)
        texts[wire.encode(header)].add(sealed)
        if is_upward:
            nonces.append(header[wire.NONCE])
            opened.append(wire.encode(wire.unseal(identity.secret, b"U", nonces[-1], message)[1]))
    assert max(map(len, texts.values())) == 1
    assert all(leaks([text], opened) for text in secrets[1:]), "with the key, it finds them"


def test_an_unencrypted_unit_is_served_and_marked_and_a_tap_reads_it(fleet):
    client = Client(fleet.server.port, fleet.enrol(interpreter="3.1.3"), encrypts=False)
    assert "unencrypted u" in fleet.run("configure", "1=a confidential setting", "--unit=u")
    assert client.exchange(client.next(START, {}))[1] == {1: b"a confidential setting"}
    message = client.next(16, {1: b"a confidential reading"})
    client.exchange(message)
    assert leaks([b"a confidential reading"], [message])
    assert all("unencrypted" in fleet.run(command) for command in ("status", "export"))
    assert '"encrypted": false' in fleet.run("measurements")


def is_served_unencrypted(fleet, identity):
    other = Client(fleet.server.port, fleet.enrol(f"other-{random.random():.9f}"))
    header = {wire.SERIAL: b"u", wire.FORMAT: wire.HELLO, wire.NONCE: bytes(8)}
    other.socket.send(wire.seal_unencrypted(identity.secret, b"U", bytes(8), header, {}))
    other.socket.send(other.hello)
    return wire.decode(other.socket.recv(2000))[0][wire.SERIAL] == b"u"


def test_no_other_unit_can_be_talked_down(fleet):
    identity = fleet.enrol(interpreter="3.1.5")
    client = Client(fleet.server.port, identity)
    client.exchange(client.next(START, status_of("host") | {1: b"3.1.3"}))
    assert not is_served_unencrypted(fleet, identity)
    client.seal = wire.seal_unencrypted
    downgraded, client.seal = client.next(16, {1: 1}), wire.seal
    assert client.is_ignored(downgraded)
    assert "unencrypted message from u" in (fleet.folder / "log").read_text()
    fleet.registry.renew([identity := Identity("u", "console")], "host")
    assert not is_served_unencrypted(fleet, identity)


def test_a_unit_that_has_once_encrypted_must_do_so_until_it_is_enrolled_anew(fleet):
    identity = fleet.enrol(interpreter="3.1.3")
    back_up(fleet.registry, fleet.folder / "backup")
    assert is_served_unencrypted(fleet, identity)
    client = Client(fleet.server.port, identity)
    client.exchange(client.next(POLL, {}))
    restore(fleet.folder, fleet.folder / "backup")
    assert not is_served_unencrypted(fleet, identity)
    fleet.registry.renew([identity := Identity("u", "console")], "host", "3.1.3")
    assert is_served_unencrypted(fleet, identity)


def test_a_unit_takes_no_unencrypted_answer(fleet):
    """Before each real answer, the proxy sends one that is authentic but not encrypted."""
    requests = []

    def intercept(message, is_upward):
        header, _ = wire.decode(message)
        if is_upward:
            requests.append(header)
            return [message]
        del header[wire.SEALED]
        nonce, forged = requests[-1][wire.NONCE], header | {wire.FORMAT: 21}
        return [wire.seal_unencrypted(identity.secret, b"S", nonce, forged, {}), message]

    with wire.Line(fleet.server.port, intercept) as line:
        identity = fleet.enrol(port=line.port)
        fleet.release("app")
        fleet.registry.send(UNIT_SCOPE, 20, {1: 5})
        fleet.power_on()
        eventually(lambda: fleet.measurements(20))
    assert fleet.measurements(21) == []


def test_the_longest_answer_fits_an_sms(fleet):
    identity = fleet.enrol()
    fleet.registry.rows("UPDATE units SET id = ?1, last_number = ?1", 1 << 30)
    client = Client(fleet.server.port, identity)
    client.sequence = 1 << 30
    client.exchange(client.next(START, {}))
    fleet.registry.rows("UPDATE units SET is_unsure = 1")
    fleet.registry.send(UNIT_SCOPE, 32767, {1: bytes(73)})
    client.socket.send(client.next(POLL, {}))
    assert len(client.socket.recv(2000)) == 140


def cipher_cases():
    """Returns random cases at each boundary size, and cases that maximise Poly1305's limbs."""
    draw = random.Random(8439).randbytes
    sizes = [0, 1, 15, 16, 17, 63, 64, 65, 127, 128, 129, 255]
    cases = [(draw(32), draw(12), draw(head), draw(size)) for size in sizes for head in (0, 13, 32)]
    for _ in range(8):
        key, nonce = draw(32), draw(12)
        text = ChaCha20Poly1305(key).encrypt(nonce, b"\xff" * 96, b"")[:96]
        cases.append((key, nonce, b"\xff" * 48, text))
    return cases


@pytest.mark.parametrize("board", ["host", "microbit"])
def test_the_cipher_agrees_with_openssl(fleet, board):
    """The image runs from the field firmware's flash, and prints between frame marks."""
    cases = cipher_cases()
    source = """(def (check key nonce head text)
      (set sealed (crypto-encrypt key nonce head text))
      (set is-back (eq? (crypto-decrypt key nonce head sealed) text))
      (print "\\300result " (if is-back (hex sealed) "") "\\300"))"""
    for case in cases:
        strings = ('"' + "".join(f"\\{byte:03o}" for byte in part) + '"' for part in case)
        source += f"(check {' '.join(strings)})\n"
    (fleet.folder / "a.hl").write_text(source + "(sleep-seconds 600)")
    compile_command = ["compiler/hhc", "--board", board, "-o", "/dev/stdout", fleet.folder / "a.hl"]
    fleet.registry.register("a", [Image(board, subprocess.check_output(compile_command))], {})
    line = fleet.enter_context(wire.Line(fleet.server.port))
    fleet.enrol(board=board, line="console" if board == "microbit" else None)
    assign(fleet.registry, "a", UNIT_SCOPE)
    console = fleet.folder / "console"
    fleet.power_on(board=board, port=line.port, output=fleet.enter_context(console.open("wb")))

    def results():
        printed = [*line.said, *map(bytes.decode, wire.unframe(console.read_bytes())[0])]
        return [bytes.fromhex(text[7:]) for text in printed if text.startswith("result ")]

    eventually(lambda: len(results()) == len(cases))
    assert results() == [
        ChaCha20Poly1305(key).encrypt(nonce, text, head) for key, nonce, head, text in cases
    ]
