"""A fingerprint of this installation, so that an upgrade or an edit is noticed without a flag."""

from functools import cache
from pathlib import Path

from xxhash import xxh3_64

from thinktab import PACKAGE_DIR, PROJECT_DIR


@cache
def project_hash() -> str:
    code_root = PACKAGE_DIR if (PACKAGE_DIR / "loaders").is_dir() else PROJECT_DIR
    folders = [PROJECT_DIR / name for name in ("models", "macros", "seeds")]
    folders += [code_root / "loaders", code_root / "expectations"]
    files: list[Path] = [path for folder in folders for path in sorted(folder.rglob("*.*"))]
    digest = xxh3_64()
    for path in (PROJECT_DIR / "dbt_project.yml", *files):
        if path.suffix in (".sql", ".yml", ".csv", ".py"):
            digest.update(path.read_bytes())
    return digest.hexdigest()
