from concurrent.futures import ThreadPoolExecutor

import pytest

from appdist.admin.assignments import assign, lacking_an_image, roll_back
from appdist.admin.fields import parse_fields
from appdist.admin.provisioning import Identity, secret_in
from appdist.admin.registry import Image, Scope, open_registry
from support.errors import InputError

GROUP, UNIT_A, UNIT_B = Scope(group="g"), Scope("a"), Scope("b")


@pytest.fixture
def registry(tmp_path):
    with open_registry(tmp_path / "fleet", create=True) as registry:
        registry.enrol([Identity(serial, "console") for serial in "ab"], "microbit", "3.0.0", "g")
        for _ in range(3):
            registry.register("app", [Image("microbit", bytes(16) + b"\3" + bytes(7))], {})
        yield registry


def assigned(registry):
    return [unit["assigned"] for unit in registry.units()]


def report(registry, outcome, serials="ab"):
    """Records, as the server would, that these units were healthy or failed with their builds."""
    for serial in serials:
        registry.rows(
            f"INSERT INTO outcomes (unit, build, {outcome}) SELECT unit, build, assignment"
            " FROM assigned JOIN units ON id = unit WHERE serial = ?"
            f" ON CONFLICT DO UPDATE SET {outcome} = excluded.{outcome}",
            serial,
        )


def run_in_turn(registry, *builds):
    """Assigns each build in turn and reports its outcome. A negative number means it fails."""
    for build in builds:
        assign(registry, f"app@{abs(build)}", GROUP)
        report(registry, "healthy" if build > 0 else "failed")


def test_the_latest_assignment_holds(registry):
    run_in_turn(registry, 1)
    assign(registry, "app@2", UNIT_A)
    assert assigned(registry) == ["app@2", "app@1"]
    assert (roll_back(registry, UNIT_A), assigned(registry)) == ("app@1", ["app@1", "app@1"])
    assign(registry, "app@2", GROUP)
    assert assigned(registry) == ["app@2", "app@2"]


@pytest.mark.parametrize("scope", [GROUP, UNIT_A])
@pytest.mark.parametrize(
    ("builds", "rollbacks"),
    [
        ([1, 2, 3], [2, 1]),
        ([1, 2, 2], [1]),
        ([1, -2, 3], [1]),
        ([1, 2, -3], [2, 1]),
        ([2, 1, -2, 3], [1]),
        ([1, -2, 2, 3], [2, 1]),
        ([3, 1, 2, 1], [2, 3]),
        ([-1, 2], []),
    ],
)
def test_each_rollback_goes_to_the_last_other_healthy_build(registry, scope, builds, rollbacks):
    run_in_turn(registry, *builds)
    for build in rollbacks:
        assert roll_back(registry, scope) == f"app@{build}"
        report(registry, "healthy")
    with pytest.raises(InputError, match="no other build has been healthy"):
        roll_back(registry, scope)


def test_without_a_number_a_build_that_is_known_to_fail_is_passed_over(registry):
    assert assign(registry, "app", GROUP) == "app@3"
    report(registry, "failed", "a")
    assert assign(registry, "app", UNIT_B) == "app@2"
    assert assign(registry, "app@3", UNIT_B) == "app@3"
    run_in_turn(registry, -1, -2)
    with pytest.raises(InputError, match="every build of app is known to fail"):
        assign(registry, "app", GROUP)


def test_one_unit_that_fails_does_not_condemn_a_build(registry):
    registry.enrol([Identity("c", "console")], "microbit", "3.0.0", "g")
    assign(registry, "app", GROUP)
    report(registry, "healthy")
    report(registry, "failed", "c")
    assert [assign(registry, "app", scope) for scope in (GROUP, Scope("c"))] == ["app@3", "app@2"]


def test_units_for_which_a_build_has_no_image_are_named(registry):
    registry.enrol([Identity("c", "console")], "microbit", "3.0.1", "g")
    assign(registry, "app", GROUP)
    assert lacking_an_image(registry, GROUP, "app@3") == ["c"]
    registry.rows("UPDATE units SET seed = (serial = 'b')")
    assert lacking_an_image(registry, GROUP, "app@3") == ["b", "c"]


def test_keys_are_private_and_are_replaced_only_on_request(registry):
    files = [path for path in registry.folder.rglob("*") if path.is_file()]
    assert len(files) >= 3
    assert {file.stat().st_mode & 0o777 for file in files} == {0o600}
    page = registry.page_of("a").read_bytes()
    with pytest.raises(InputError, match="a is already enrolled"):
        registry.enrol(
            [Identity("new", "console"), Identity("a", "console")], "microbit", "3.0.0", "g"
        )
    assert registry.page_of("a").read_bytes() == page
    assert len(registry.units()) == 2
    identity = Identity("a", "console")
    registry.renew([identity])
    assert registry.page_of("a").read_bytes() == identity.page() != page
    assert repr(identity.key) not in repr(identity)


def test_a_change_touches_only_what_it_names(registry):
    def differences(change):
        before = registry.rows("SELECT * FROM units ORDER BY id")
        change()
        after = registry.rows("SELECT * FROM units ORDER BY id")
        assert tuple(before[1]) == tuple(after[1])
        return {key for key, value in dict(before[0]).items() if after[0][key] != value}

    def new_identities():
        return [Identity("a", "console")]

    registry.rows("UPDATE units SET seed = 7")
    key = {"secret", "page", "key_time"}
    assert differences(lambda: registry.renew(new_identities(), "microbit")) == key
    assert differences(lambda: registry.renew(new_identities(), None, "3.0.1")) == key | {
        "interpreter",
        "seed",
    }
    assert differences(lambda: registry.move(["a"], "h")) == {"group_name"}
    assert differences(lambda: registry.revoke(["a"])) == key | {"is_revoked"}
    assert not registry.page_of("a").exists()
    assert differences(lambda: registry.renew(new_identities())) == key | {"is_revoked"}
    assert [row[0] for row in registry.rows("SELECT what FROM changes")][-3:] == [
        "moved a to group h",
        "revoked a",
        "renewed the keys of a",
    ]


def test_a_misspelt_serial_changes_nothing(registry):
    before = list(registry.connection.iterdump())
    for change in (
        lambda: registry.move(["a", "x"], "h"),
        lambda: registry.revoke(["a", "x"]),
        lambda: registry.renew([Identity(serial, "console") for serial in "ax"]),
    ):
        with pytest.raises(InputError, match="there is no unit x"):
            change()
    assert list(registry.connection.iterdump()) == before


def test_commands_at_once_leave_the_pages_that_the_server_knows(tmp_path):
    def enrol(folder):
        identities = [Identity(f"u{number}", "console") for number in range(20)]
        with open_registry(folder, create=True) as registry:
            try:
                registry.enrol(identities, "microbit", "3.0.0", "g")
            except InputError:
                registry.renew(identities)
                return False
        return True

    for folder in (tmp_path / str(number) for number in range(10)):
        with ThreadPoolExecutor(4) as pool:
            assert sum(pool.map(enrol, [folder] * 4)) == 1
        with open_registry(folder) as registry:
            for serial, secret in registry.rows("SELECT serial, secret FROM units"):
                assert secret_in(registry.page_of(serial).read_bytes()) == secret


@pytest.mark.parametrize(
    ("serial", "line"),
    [
        ("../a", "console"),
        ("=1", "console"),
        ("a" * 25, "console"),
        ("a", "tcp example.org 1"),
        ("a", "udp ::1 65536"),
        ("a", "console\n"),
        ("a", 'modem 1 9600 a"b h 1 358'),
    ],
)
def test_a_wrong_serial_or_line_is_refused(serial, line):
    with pytest.raises(InputError):
        Identity(serial, line)


def test_fields_are_integers_text_or_hex_and_fit_an_sms():
    words = ["1=-5", "2=007", "3=text:5", "4=hex:00ff", "5="]
    assert parse_fields(words) == {1: -5, 2: b"007", 3: b"5", 4: b"\0\xff", 5: b""}
    for wrong in (
        ["256=1"],
        ["1=1", "1=2"],
        ["a"],
        ["1=2147483648"],
        ["1=hex:0"],
        ["1=" + "x" * 74],
    ):
        with pytest.raises(InputError):
            parse_fields(wrong)
