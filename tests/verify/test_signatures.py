import subprocess

import pytest

from tests.support.projects import command


def make_key(folder, name, kind="ed25519"):
    subprocess.run(
        ["ssh-keygen", "-q", "-t", kind, "-N", "", "-C", name, "-f", folder / name], check=True
    )
    return folder / name


def public(key):
    return key.with_suffix(".pub").read_text()


def codes(project, *options):
    done = command("verify", project.study, "--depth", "bytes", "--format", "json", *options)
    return [finding["code"] for finding in done.json["findings"]]


@pytest.fixture
def key(project, tmp_path):
    key = make_key(tmp_path, "author")
    assert command("sign", project.configure().run().study, "--key", key).status == 0
    return key


def test_ssh_keygen_accepts_the_signature_and_agrees_on_its_fingerprint(project, key, tmp_path):
    (tmp_path / "allowed").write_text(f"author {public(key)}")
    said = subprocess.check_output(
        [
            "ssh-keygen",
            "-Y",
            "verify",
            "-f",
            tmp_path / "allowed",
            "-I",
            "author",
            "-n",
            "matchproof",
            "-s",
            project.study / "SHA256SUMS.sig",
        ],
        input=(project.study / "SHA256SUMS").read_bytes(),
    )
    assert said.decode().split()[-1] == project.check(depth="bytes").signed_by


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ("{own}", []),
        ("\ufeff# keys\r\n\r\n{other}{own}", []),
        ('a@example.org namespaces="matchproof" {own}', []),
        ('a@example.org namespaces="git" {own}', ["signature.stranger"]),
        ("{other}", ["signature.stranger"]),
    ],
)
def test_the_signer_must_be_among_the_keys_given(project, key, tmp_path, layout, expected):
    keys = layout.format(own=public(key), other=public(make_key(tmp_path, "other")))
    (tmp_path / "keys").write_text(keys)
    assert codes(project, "--signer", tmp_path / "keys") == expected


def test_a_signature_does_not_carry_over_to_other_evidence(project, key):
    signature = (project.study / "SHA256SUMS.sig").read_bytes()
    assert project.run().check(depth="bytes").signed_by
    project.configure(seeds=2).run(overwrite=True)
    assert codes(project, "--signer", key.with_suffix(".pub")) == ["signature.missing"]
    (project.study / "SHA256SUMS.sig").write_bytes(signature)
    assert codes(project) == ["signature.invalid"]


def test_other_keys_and_damaged_evidence_are_not_signed(project, key, tmp_path):
    before = project.evidence()
    refused = command("sign", project.study, "--key", make_key(tmp_path, "old", "ecdsa"))
    assert (refused.status, "not an Ed25519 key" in refused.err) == (2, True)
    assert command("verify", project.study, "--signer", key).status == 2
    assert project.evidence() == before
    (project.study / "catalog.json").write_text("{}")
    assert "before signing" in command("sign", project.study, "--key", key).err
