"""The shapes of secrets. Every value here is made up, and put together so that no scanner takes it for real."""

import json

import pytest

from board.document.secrets import masked, secrets_in

MIXED = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL" * 4
UPPER = "Q7W2E5R3T6Y4U2I3" * 4
BEGIN = "-----BEGIN "
SECRETS = [
    f"{BEGIN}PRIVATE KEY-----\n{MIXED[:64]}\n",
    f"{BEGIN}OPENSSH PRIVATE KEY-----\r\n> {MIXED[:70]}",
    f"{BEGIN}RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0F\n\n{MIXED[:64]}",
    f"{BEGIN}PGP PRIVATE KEY BLOCK----- {MIXED[:64]}",
    *(start + MIXED[:length] for start, length in [("ghp_", 36), ("ghs_", 36), ("github_pat_", 82), ("glpat-", 20)]),
    *(start + MIXED[:length] for start, length in [("AIza", 35), ("sk-ant-api03-", 95), ("sk-proj-", 80), ("sk-", 48)]),
    *(start + MIXED[:length] for start, length in [("hf_", 34), ("npm_", 36), ("aws_secret_access_key = ", 40)]),
    "AKIA" + UPPER[:16],
    "xoxb-" + "123456789012-1234567890123-" + MIXED[:24],
    "AccountKey=" + MIXED[:86] + "==",
]
HARMLESS = [
    "7d9a676f0c1e2b3a4d5f60718293a4b5c6d7e8f9",
    "sha256:" + "9f86d081884c7d65" * 4,
    "sha512-" + MIXED[:86] + "==",
    "123e4567-e89b-12d3-a456-426614174000",
    "ghp_" + "x" * 36,
    "ghp_<token>, ghp_…, $GITHUB_TOKEN, sk-ant-...",
    "AKIA" + "IOSFODNN7EXAMPLE",
    "sk-ant-api03-YOUR_API_KEY_GOES_RIGHT_HERE_PLEASE",
    "sk-proj-move-the-old-tests-into-their-own-folder",
    "task-" + "9f86d081884c7d65" * 2,
    f"The file starts with {BEGIN}RSA PRIVATE KEY----- since 7d9a676f0c1e2b3a4d5f60718293a4b5c6d7e8f9.",
    f"{BEGIN}PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
    f"{BEGIN}PUBLIC KEY-----\n{MIXED[:64]}",
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI" + MIXED[:43],
]


@pytest.mark.parametrize("secret", SECRETS, ids=lambda text: text[:16])
def test_a_secret_is_found_however_it_is_quoted(secret):
    for text in (secret, f"Use `{secret}`.", f"KEY={secret}", json.dumps({"key": f"first\n{secret}"})):
        assert len(secrets_in(text)) == 1
        assert MIXED[:16] not in masked(text) and UPPER[:16] not in masked(text)


def test_ids_hashes_and_placeholders_pass():
    assert [text for text in HARMLESS if secrets_in(text)] == []
