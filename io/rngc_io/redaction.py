"""Making text from elsewhere fit for a log or a terminal."""

import os
import re

_SECRET_VARIABLE = re.compile(r"(AWS|FSSPEC|S3)_\w*(KEY|KEY_ID|SECRET|TOKEN)")
_SECRET_IN_URL = re.compile(
    r"(?<=://)[^/\s@]+(?=@)|(?<=://)(?!arn:)[^/\s@:]+:(?!\d+\b)[^\s@]+(?=@)"
    r"|(?:(?<=Credential=)|(?<=Signature=)|(?<=Token=)|(?<=AccessKeyId=))[^&\s\"']+"
)
_SHORTEST_SECRET = 8  # Masking a key such as "test" would garble ordinary words.


def redact(text: str) -> str:
    """`text` without the environment's S3 credentials, or any that a URL in it holds."""
    for name, value in os.environ.items():
        if _SECRET_VARIABLE.fullmatch(name) and len(value) >= _SHORTEST_SECRET:
            text = text.replace(value, "***")
    return _SECRET_IN_URL.sub("***", text)


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that a file cannot steer the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
