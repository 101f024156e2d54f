"""Makes a file's name fit for JSON, reports and uploads."""


def encodable(text: str) -> str:
    """Escapes what UTF-8 cannot hold: the lone surrogates that stand for a name's other bytes.

    Names that differ only in such bytes stay different.
    """
    return text.encode(errors="backslashreplace").decode()
