import sys

import pytest
from botocore.exceptions import ClientError
from s3fs import S3FileSystem
from s3fs.errors import translate_boto_error

from rngc_io.errors import InputError, RunError
from rngc_io.redaction import printable, redact
from rngc_io.storage import absolute, exists, files_under, locate, reaching
from rngc_io.text.containers import opened
from tests.parts.processes import finish, started


def test_a_path_is_made_absolute_and_is_never_a_chain_of_protocols(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert absolute("a/../zip::b/") == str(tmp_path / "zip::b")
    assert absolute("~old flights.csv") == str(tmp_path / "~old flights.csv")
    assert absolute(f"file://{tmp_path}") == str(tmp_path)


@pytest.mark.parametrize(
    "url",
    [
        "s3://KEY:hunter2@bucket/out",
        "s3://KEY:hunter2/more@bucket/out",
        "s3://bucket/file?X-Amz-Signature=hunter2",
        "https://user:hunter2@127.0.0.1/file",
    ],
)
def test_a_url_with_credentials_is_refused_without_repeating_them(url):
    with pytest.raises(InputError) as refusal:
        locate(url)
    assert "hunter2" not in str(refusal.value)


def test_s3_without_the_extra_says_how_to_install_it():
    code = "import sys, rngc_io.storage as s; sys.modules['s3fs'] = None; s.locate('s3://b/k')"
    with started(sys.executable, "-c", code, stderr=-1) as process:
        assert (
            'InputError: s3:// needs the extra: run `pip install ".[s3]"`' in finish(process).stderr
        )


def test_an_outage_is_a_failure_that_a_retry_may_cure(s3, monkeypatch):
    monkeypatch.setattr("s3fs.S3FileSystem.retries", 1)
    url = s3.folder()
    fs, path = locate(url)
    with s3.gate.shut(), pytest.raises(RunError, match=url), reaching(url):
        fs.pipe_file(path, b"")


@pytest.mark.parametrize("code, kind", [("ExpiredToken", RunError), ("AccessDenied", InputError)])
def test_an_expired_token_is_worth_a_retry_and_a_refusal_is_not(s3, monkeypatch, code, kind):
    async def refuse(*_, **__):
        raise translate_boto_error(ClientError({"Error": {"Code": code}}, "GetObject"))

    url = f"{s3.folder()}/file"
    monkeypatch.setattr(S3FileSystem, "_call_s3", refuse)
    with pytest.raises(kind), reaching(url):
        exists(*locate(url))
    with pytest.raises(kind), opened(url):
        pass


def test_an_access_point_is_listed_under_its_whole_name(s3, monkeypatch):
    point = "arn:aws:s3:us-east-1:123456789012:accesspoint/flights"

    async def answer(_, method, *__, **request):
        assert (request["Bucket"], request["Prefix"]) == (point, "lake/")
        return {"Contents": [{"Key": "lake/a.csv", "Size": 1}]}

    monkeypatch.setattr(S3FileSystem, "_call_s3", answer)
    assert list(files_under(*locate(f"s3://{point}/lake"))) == [f"{point}/lake/a.csv"]


def test_a_file_is_looked_for_as_a_directory_bucket_allows(s3, monkeypatch):
    fs, folder = locate(s3.folder())
    fs.pipe_file(f"{folder}/there", b"")
    call = S3FileSystem._call_s3

    async def strict(self, method, *more, **request):
        assert request.get("Prefix", "/").endswith("/")
        return await call(self, method, *more, **request)

    monkeypatch.setattr(S3FileSystem, "_call_s3", strict)
    found = [exists(fs, path) for path in (f"{folder}/there", f"{folder}/the", folder)]
    assert found == [True, False, False]


def test_credentials_are_masked_and_ordinary_urls_are_not(monkeypatch):
    monkeypatch.setenv("AWS_SESSION_TOKEN", "a/long+token")
    assert redact("sent a/long+token") == "sent ***"
    assert redact("at http://me:pw@host:9000/x") == "at http://***@host:9000/x"
    assert redact("?X-Amz-Signature=abc&x=1") == "?X-Amz-Signature=***&x=1"
    plain = "tcp://host:8786/a@b s3://bucket/me@home.csv"
    assert redact(plain) == plain


def test_control_characters_are_spelled_out():
    assert printable("São\x1b[2J\nPaulo") == r"São\x1b[2J\nPaulo"
