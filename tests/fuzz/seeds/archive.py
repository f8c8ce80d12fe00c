import bz2
import gzip

from archives import Link, tar, zipped


def seeds():
    members = {"etc/a/b": "text", "etc/up": Link("../.."), "etc/c": Link("/etc/a/b"), "d": Link("etc/up/e")}
    return [tar(members), tar(members, "gz"), tar(members, "xz"), zipped(members), gzip.compress(b"a"),
            bz2.compress(b"a")]
