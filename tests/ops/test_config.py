import pytest

from ops.config import api_key, load, parse_age
from ops.errors import Problem

PROVIDER = '[[providers]]\nhost = "news.example.com"\n'


def loaded(home, text, **environment):
    (home / "config.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load(home, environment)


def test_a_file_from_notepad_is_read(tmp_path):
    config = loaded(tmp_path, "\ufeff" + f'{PROVIDER}username = "me"\npassword = "größe"\n'.replace("\n", "\r\n"))
    assert (config.providers[0].host, config.providers[0].password) == ("news.example.com", "größe")


def test_the_environment_overrides_any_key(tmp_path):
    (tmp_path / "secret").write_text(" 007 \r\n")
    config = loaded(
        tmp_path,
        PROVIDER,
        NEWSREEL_PROVIDERS_USERNAME="me",
        NEWSREEL_PROVIDERS_PASSWORD_FILE=str(tmp_path / "secret"),
        NEWSREEL_PROVIDERS_CA_FILE="ca.pem",
        NEWSREEL_PROVIDERS_0_PORT="119",
        NEWSREEL_PROVIDERS_1_HOST="second.example.com",
        NEWSREEL_INDEX_GROUPS="a.b, c.*",
        NEWSREEL_PROBE_ENABLED="false",
        NEWSREEL_HOME="elsewhere",
    )
    first, second = config.providers
    assert (first.password, first.ca_file, first.port, second.host) == (" 007 ", "ca.pem", 119, "second.example.com")
    assert (config.index.groups, config.probe.enabled) == (["a.b", "c.*"], False)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PROVIDER + 'pasword = "hunter2"', r"unknown key providers\[0\].pasword \(did you mean password\?\)"),
        ("[indx]", r"unknown key indx \(did you mean index\?\)"),
        ('[[index.rules]]\nname = "a"\npostr = "b"', "did you mean poster"),
        ('[providers]\nhost = "a"', "double brackets"),
        ("[[providers]]\nport = 119", "missing key host"),
        ('[[providers]]\nhost = "nntps://news.example.com"', "bare name"),
        (PROVIDER + "password = hunter2", "line 3"),
        (PROVIDER + "connections = 0", "connections"),
        (PROVIDER + 'password = "hunter2"', "no username"),
        ('[index]\ngroups = "a.b"', "index.groups"),
        ('[index]\nhistory = "a week"', "not an age"),
        ('[[index.rules]]\nname = "a"\nposter = "("', "not a regular expression"),
        ('[web]\nlisten = "8119"', "listen must be like"),
        (f"{PROVIDER}# Zoë".encode("cp1252"), "not UTF-8"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    with pytest.raises(Problem, match=cause) as raised:
        loaded(tmp_path, text)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("content", [None, b"Zo\xeb"])
def test_an_unreadable_secret_is_named(tmp_path, content):
    if content:
        (tmp_path / "secret").write_bytes(content)
    with pytest.raises(Problem, match="NEWSREEL_WEB_API_KEY_FILE"):
        loaded(tmp_path, "", NEWSREEL_WEB_API_KEY_FILE=str(tmp_path / "secret"))


def test_ages():
    assert list(map(parse_age, ["0", "90m", "1.5 d", "All"])) == [0, 5400, 129_600, None]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_api_key_is_read_as_an_editor_saves_it(tmp_path, encoding):
    (tmp_path / "api_key").write_text("sésame\r\n", encoding)
    assert api_key(tmp_path, load(tmp_path, {})) == "sésame"


def test_the_api_key_is_made_once_and_kept_private(tmp_path):
    config = loaded(tmp_path, "")
    assert api_key(tmp_path, config) == api_key(tmp_path, config) != ""
    assert (tmp_path / "api_key").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_from_windows_is_read_and_made_private(tmp_path, encoding):
    path = tmp_path / "config.toml"
    path.write_bytes('[[providers]]\r\nhost = "a"\r\nusername = "Zoë"\r\npassword = "p"\r\n'.encode(encoding))
    path.chmod(0o644)
    assert load(tmp_path, {}).providers[0].username == "Zoë"
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("line", "cause"),
    [("api_key = “sesame”", "curly"), ('api_key =\xa0"sesame"', "no-break"), ('api_key = "\\sesame"', "backslash")],
)
def test_a_slip_is_named_and_the_line_is_not_shown(tmp_path, line, cause):
    (tmp_path / "config.toml").write_text(f"[web]\n{line}\n")
    with pytest.raises(Problem, match=cause) as raised:
        load(tmp_path, {})
    assert "sesame" not in str(raised.value)
