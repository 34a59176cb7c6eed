"""`matchproof sign`: signs a study's evidence with an SSH key."""

from pathlib import Path

from matchproof.api.result import Result
from matchproof.api.verify import verify_study
from matchproof.errors import InputError
from matchproof.pages.tables import Column, Table
from matchproof.store.files import write_file
from matchproof.store.formats import SIGNATURE, SUMS
from matchproof.store.signing import sign
from matchproof.studies.stored import StoredStudy, study_folder


def sign_study(study: str | Path, *, key: str | Path) -> Result:
    """Sign a study's evidence, so that readers can tell who published it.

    The signature covers the study's SHA256SUMS, and takes the place of any earlier one.

    Args:
        study: The study's folder, such as "evidence/main".
        key: An SSH Ed25519 key, or the .pub file of one that is in your SSH agent.

    Raises:
        InputError: The study has not been run, or ssh-keygen cannot sign with that key.

    Example:
        ```python
        matchproof.sign_study("evidence/main", key="id_ed25519")
        ```
    """
    stored = StoredStudy(study_folder(study))
    digest = stored.digest
    for finding in verify_study(stored.folder, depth="bytes")["findings"]:
        if not finding["code"].startswith("signature."):
            raise InputError(f"{finding['message']} Put that right before signing.")
    signature = sign((stored.folder / SUMS).read_bytes(), Path(key).expanduser())
    write_file(stored.folder / SIGNATURE, signature.text)
    table = Table(
        "signature",
        f"Signed {stored.folder.name}",
        [Column("Protocol"), Column("Key")],
        [[digest, signature.fingerprint]],
        ["Readers check it with `matchproof verify --signer KEYS`, against a key got elsewhere."],
    )
    return Result({"protocol": digest, "fingerprint": signature.fingerprint}, [table])
