"""A file of secrets gives the same key however it was saved."""
import base64
import hmac

import pytest

SECRET = "0123456789abcdef" * 4


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_secret_that_windows_saved_signs_as_its_text(overanim, tmp_path, encoding):
    (tmp_path / "secret.txt").write_bytes(f"\ufeff{SECRET}\r\n".encode(encoding))
    token = overanim("token", "--auth-secret-file", tmp_path / "secret.txt", "--role", "viewer", "--world", "w").stdout
    signed, signature = token.strip().rsplit(".", 1)
    assert base64.urlsafe_b64decode(signature + "=") == hmac.digest(SECRET.encode(), signed.encode(), "sha256")
