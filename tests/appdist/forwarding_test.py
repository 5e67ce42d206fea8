"""Tests forwarding measurements to a real mosquitto on loopback, and `--follow`."""

import json
import socket
import subprocess

import pytest
from paho.mqtt import client as mqtt

from support.children import tied_to_parent
from tests.appdist.fleet import eventually


def store(fleet, count):
    with fleet.registry.changing():
        for _ in range(count):
            sql = """INSERT INTO measurements (unit, format, fields) VALUES (1, 16, '{"1": 2}')"""
            fleet.registry.rows(sql)


def forwarded(fleet):
    return fleet.registry.rows("SELECT max(measurement) FROM forwarded")[0][0]


class Broker:
    """A mosquitto broker that keeps the messages for its one subscriber across a restart."""

    def __init__(self, fleet):
        self.fleet, self.received = fleet, {}
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        fleet.enrol()

    def start(self, *lines):
        folder = self.fleet.folder
        settings = [
            *(f"listener {self.port} 127.0.0.1", "allow_anonymous true", "user root"),
            *("persistence true", f"persistence_location {folder}/", "max_queued_messages 0"),
        ]
        (folder / "broker.conf").write_text("\n".join([*settings, *lines, ""]))
        command = tied_to_parent(["/usr/sbin/mosquitto", "-c", folder / "broker.conf"])
        self.process = self.fleet.enter_context(subprocess.Popen(command))
        self.fleet.callback(self.process.kill)

        def is_up():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.port)) == 0

        eventually(is_up)

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def subscribe(self):
        subscribed = []
        client = mqtt.Client("reader", clean_session=False)
        client.on_subscribe = lambda *_: subscribed.append(True)
        client.on_message = lambda _, __, message: self.received.update(
            {json.loads(message.payload)["id"]: message.topic}
        )
        client.connect("127.0.0.1", self.port)
        client.subscribe("#", qos=1)
        client.loop_start()
        self.fleet.callback(client.loop_stop)
        self.fleet.callback(client.disconnect)
        eventually(lambda: subscribed)

    def forward(self, *options, start="mqtt://"):
        log = self.fleet.enter_context((self.fleet.folder / "forward.log").open("a"))
        url = f"{start}127.0.0.1:{self.port}/plant/7"
        return self.fleet.start("forward", url, *options, stderr=log)

    def has_logged(self, text):
        return text in (self.fleet.folder / "forward.log").read_text()


def test_each_arrives_across_an_outage_and_a_kill(fleet):
    broker = Broker(fleet)
    broker.start()
    broker.subscribe()
    store(fleet, 3000)
    forwarder = broker.forward()
    eventually(lambda: broker.received)
    broker.stop()
    store(fleet, 1000)
    eventually(lambda: broker.has_logged("trying again"))
    broker.start()
    eventually(lambda: len(broker.received) > 3000)
    forwarder.kill()
    store(fleet, 5)
    forwarder = broker.forward()
    eventually(lambda: len(broker.received) == forwarded(fleet) == 4005)
    assert set(broker.received.values()) == {"plant/7/u"}
    forwarder.terminate()
    assert forwarder.wait() == 0


def test_what_the_broker_refuses_is_sent_again(fleet):
    broker = Broker(fleet)
    (fleet.folder / "acl").write_text("topic read #\n")
    broker.start(f"acl_file {fleet.folder}/acl")
    store(fleet, 2)
    broker.forward()
    eventually(lambda: broker.has_logged("refused a measurement: Not authorized"))
    assert forwarded(fleet) is None
    broker.stop()
    broker.start()
    eventually(lambda: forwarded(fleet) == 2)


def test_tls_checks_the_broker_and_the_broker_checks_the_password(fleet):
    broker, pem, password = Broker(fleet), fleet.folder / "site.pem", fleet.folder / "password"
    make = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=t -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([*make.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    users = fleet.folder / "users"
    subprocess.run(["mosquitto_passwd", "-c", "-b", users, "fleet", "right"], check=True)
    broker.start(f"certfile {pem}", f"keyfile {pem}", f"password_file {users}")
    store(fleet, 1)
    trusting = [f"--ca-file={pem}", f"--password-file={password}"]
    password.write_text("wrong")
    for options, complaint in (([], "certificate verify failed"), (trusting, "refused the conn")):
        forwarder = broker.forward(*options, start="mqtts://fleet@")
        eventually(lambda complaint=complaint: broker.has_logged(complaint))
        forwarder.kill()
    assert forwarded(fleet) is None
    password.write_text("right\r\n")
    broker.forward(*trusting, start="mqtts://fleet@")
    eventually(lambda: forwarded(fleet) == 1)


@pytest.mark.parametrize(
    "url",
    [
        "127.0.0.1",
        "http://127.0.0.1:1",
        "mqtt://",
        "mqtt://127.0.0.1:x",
        "mqtt://127.0.0.1:1/#",
        "mqtt://a:b@127.0.0.1:1",
    ],
)
def test_a_wrong_address_is_refused(fleet, url):
    assert "Traceback" not in fleet.run("forward", url, expect=2)


def test_follow_prints_each_new_one_at_once(fleet):
    fleet.enrol()
    store(fleet, 3)
    follower = fleet.start("measurements", "--since=2", "--follow", stdout=subprocess.PIPE)
    assert json.loads(follower.stdout.readline())["id"] == 3
    store(fleet, 1)
    assert json.loads(follower.stdout.readline())["id"] == 4
    follower.terminate()
    assert follower.wait() == 0
    assert len(fleet.run("measurements", "--csv", "--since=2001-01-01").splitlines()) == 5
    assert fleet.run("measurements", "--since=2999-01-01T00:00+02:00") == ""
