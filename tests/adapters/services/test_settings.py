import pytest

from lyra_voice import Config, ConfigError, load_config
from lyra_voice.adapters.config_edit import write_setting


@pytest.fixture
def file(tmp_path):
    return tmp_path / "config.toml"


def test_commands_take_any_phrase_as_a_key(file):
    file.write_text('[commands]\n"Play Radio 4.1" = ["mpc", " a ", 4]\nnext = "mpc \'a b\'"')
    commands = {"play radio 4.1": ("mpc", " a ", "4"), "next": ("mpc", "a b")}
    assert load_config(file).commands == commands


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[commands]\n\n"go on" = []', r"commands.go on .*line 3.*give a program"),
        ('[commands]\ngo = "ls | wc"', "no shell"),
        ('[commands]\ngo = "echo \'a"', "quotation"),
        ('[commands]\ngo = ["ls", ["a"]]', "commands.go"),
        ('[commands]\n"?" = ["ls"]', "has no phrase"),
        ('commands = ["ls"]', "has no phrase"),
        ('[comands]\ngo = ["ls"]', r"Did you mean \[commands\]"),
        ('[chat]\nurl = "localhost:8080"', "http://HOST:PORT"),
        ('[chat]\nurl = "http://localhost:port"', "http://HOST:PORT"),
        ('[weather]\nplace = "139.7, 35.7"', "latitude"),
        ('[weather]\nplace = "51,5 -0,13"', "decimal points"),
        ('[weather]\nunits = "kelvin"', "'metric', 'imperial' or 'uk'"),
    ],
)
def test_a_mistake_is_named_with_its_fix(file, text, message):
    file.write_text(text)
    with pytest.raises(ConfigError, match=message):
        load_config(file)


@pytest.mark.parametrize(
    "text",
    [
        '[chat]\napi_key = ["hunter2"]',
        "[chat]\napi_key = hunter2",
        '[chat]\napikey = "hunter2"',
        '[chat]\nurl = "http://me:hunter2@localhost"',
        '[chat]\nurl = "me:hunter2@localhost"',
        '[chat]\nurl = "http://localhost/v1?key=hunter2"',
        '[commands]\ngo = "login --password hunter2 | tee"',
    ],
)
def test_no_error_shows_a_secret(file, text):
    file.write_text(text)
    with pytest.raises(ConfigError) as refusal:
        load_config(file)
    assert "hunter2" not in str(refusal.value)


def test_nor_does_an_option_or_the_config_itself():
    config = load_config(None, ["chat.api_key=hunter2"])
    with pytest.raises(ConfigError) as option:
        load_config(None, ["chat.api_key hunter2"])
    with pytest.raises(ValueError) as direct:
        Config(chat={"api_key": ["hunter2"]})
    shown = [config, config.model_dump(), config.model_dump_json(), option.value, direct.value]
    assert "hunter2" not in " ".join(map(str, shown))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_secret_comes_from_the_settings_a_file_or_the_environment(
    tmp_path, monkeypatch, encoding
):
    (tmp_path / "key").write_bytes("a:b\r\n".encode(encoding))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("KEY", "a:b")
    for written in ("a:b", "file:~/key", "env:KEY"):
        assert Config(chat={"api_key": written}).chat.api_key.reveal("chat.api_key") == "a:b"


@pytest.mark.parametrize("written", ["env:hunter2", "file:hunter2"])
def test_a_secret_that_is_not_there_names_only_its_setting(written):
    with pytest.raises(ConfigError, match=r"chat\.api_key") as refusal:
        Config(chat={"api_key": written}).chat.api_key.reveal("chat.api_key")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# mine\n[quiet]\n", '# mine\n[quiet]\n\n[chat]\nembedded = "360M"\n'),
        ("[chat] # x\nmodel = 'a'\n", "[chat] # x\nmodel = 'a'\nembedded = \"360M\"\n"),
        ("[chat]\nmodel = 'a'", "[chat]\nmodel = 'a'\nembedded = \"360M\"\n"),
        ("[chat]\n\n# x\n[quiet]\n", '[chat]\nembedded = "360M"\n\n# x\n[quiet]\n'),
        ("[chat]\n# x\n", '[chat]\n# x\nembedded = "360M"\n'),
        ("chat = { embedded = '' } # x", 'chat = { embedded = "360M" } # x'),
        ("chat.embedded = ''\nmqtt.tls = Yes", 'chat.embedded = "360M"\nmqtt.tls = true'),
        (
            "[Chat]\n  embedded='' # x\n[commands]\nembedded = 'ls'",
            "[Chat]\n  embedded=\"360M\" # x\n[commands]\nembedded = 'ls'",
        ),
    ],
)
def test_writing_a_setting_keeps_the_rest_of_the_file_its_mode_and_links(file, before, after):
    file.write_text(before)
    file.chmod(0o640)
    (link := file.with_name("link.toml")).symlink_to(file)
    write_setting(link, "chat", "embedded", "360M")
    assert (file.read_text(), file.stat().st_mode & 0o777, link.is_symlink()) == (
        after,
        0o640,
        True,
    )


@pytest.mark.parametrize("text", ["chat = 1", "chat = 'a'", "[[chat]]", "[chat"])
def test_a_file_that_holds_no_such_section_is_left_alone(file, text):
    file.write_text(text)
    with pytest.raises(ConfigError, match="yourself"):
        write_setting(file, "chat", "embedded", "360M")
    assert file.read_text() == text
