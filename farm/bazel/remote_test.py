import pytest

from farm.bazel.remote import remote_options
from support.errors import InputError


def test_only_a_remote_executor_keeps_the_bundle_local():
    assert remote_options(None, None) == ()
    assert remote_options("http://cache", None) == ("--remote_cache=http://cache",)
    assert "--strategy=HhBundle=local" in remote_options("grpc://cache", "grpc://worker")


def test_a_remote_executor_takes_no_http_cache():
    with pytest.raises(InputError, match="only a grpc cache"):
        remote_options("https://cache", "grpc://worker")
