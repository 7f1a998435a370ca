"""Playing at the terminal."""

import io

import pytest

PETS = "pet,sound,legs\ncat,meow,4\ndog,woof,4\nhen,cluck,2\nseal,woof,0\nbird,back,2\n"


@pytest.fixture
def answering(cli, monkeypatch, tmp_path):
    """Run `ask` on scripted lines, in a folder that holds pets.csv."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pets.csv").write_text(PETS)

    def run(lines, *arguments):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\r\n" for line in lines)))
        return cli("ask", *arguments)

    return run
