import pytest

from farm.bazel.labels import output_of, plain


@pytest.mark.parametrize(
    ("label", "simple", "path"),
    [
        ("@@//stdlib:list.json", "//stdlib:list.json", "stdlib/list.json"),
        ("@//:app.hlo", "//:app.hlo", "app.hlo"),
        ("@@hedgehog//a/b:c", "@hedgehog//a/b:c", "external/hedgehog/a/b/c"),
    ],
)
def test_every_spelling_of_a_label_gives_the_same_answer(label, simple, path):
    assert plain(label) == plain(simple) == simple
    assert output_of(label) == output_of(simple) == path
