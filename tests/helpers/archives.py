"""Archives for the tests of audit. Members are texts, bytes or links, by name."""
import io
import tarfile
import zipfile


class Link(str):
    """The target of a symbolic link."""


def tar(members, compression=""):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode=f"w:{compression}") as archive:
        for name, content in members.items():
            info, data = tarfile.TarInfo(name), content.encode() if isinstance(content, str) else content
            if isinstance(content, Link):
                info.type, info.linkname = tarfile.SYMTYPE, content
            else:
                info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return out.getvalue()


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            info = zipfile.ZipInfo(name)
            info.external_attr = (0o120777 if isinstance(content, Link) else 0o100000) << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return out.getvalue()
