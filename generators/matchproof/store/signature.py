"""Reads an SSH signature (OpenSSH's PROTOCOL.sshsig), far enough to check it anywhere."""

import base64
import binascii
import hashlib
from dataclasses import dataclass

from matchproof.store.parsing import FormatError

NAMESPACE = "matchproof"
MAX_SIGNATURE_BYTES = 2**20
_MAGIC = b"SSHSIG"
_KEY_TYPE = b"ssh-ed25519"
_BEGIN, _END = b"-----BEGIN SSH SIGNATURE-----", b"-----END SSH SIGNATURE-----"


@dataclass(frozen=True)
class Signature:
    text: bytes
    key: bytes
    """In SSH's wire form, which ends with the 32 bytes of the Ed25519 key."""
    digest: str
    value: bytes

    @property
    def fingerprint(self) -> str:
        return "SHA256:" + base64.b64encode(hashlib.sha256(self.key).digest()).decode().rstrip("=")

    def signed_bytes(self, message: bytes) -> bytes:
        """What Ed25519 was given."""
        hashed = hashlib.new(self.digest, message).digest()
        fields = (NAMESPACE.encode(), b"", self.digest.encode(), hashed)
        return _MAGIC + b"".join(len(field).to_bytes(4) + field for field in fields)


def parse_signature(text: bytes) -> Signature:
    armoured = text.strip()
    if not (armoured.startswith(_BEGIN) and armoured.endswith(_END)):
        raise FormatError("is not an SSH signature")
    try:
        body = b"".join(armoured[len(_BEGIN) : -len(_END)].split())
        blob = base64.b64decode(body, validate=True)
    except binascii.Error:
        raise FormatError("is not an SSH signature") from None
    if blob[:10] != _MAGIC + (1).to_bytes(4):
        raise FormatError("is not an SSH signature of version 1")
    key, namespace, _, digest, signed = _fields(blob[10:], 5)
    if not key.startswith(len(_KEY_TYPE).to_bytes(4) + _KEY_TYPE):
        raise FormatError("was not made with an Ed25519 key")
    (_, point), (signed_type, value) = _fields(key, 2), _fields(signed, 2)
    sizes_fit = (len(point), len(value)) == (32, 64)
    if not sizes_fit or signed_type != _KEY_TYPE or digest not in (b"sha256", b"sha512"):
        raise FormatError("is not a well-formed Ed25519 signature")
    if namespace != NAMESPACE.encode():
        raise FormatError(f'was made for another purpose than "{NAMESPACE}"')
    return Signature(text, key, digest.decode(), value)


def _fields(data: bytes, count: int) -> list[bytes]:
    fields, end = [], 0
    for _ in range(count):
        start = end + 4
        end = start + int.from_bytes(data[end:start])
        fields.append(data[start:end])
    if end != len(data):
        raise FormatError("is not a well-formed SSH signature")
    return fields
