import pytest
from chat_mock import ChatMock, question_rows, write_picture, write_rows


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    monkeypatch.delenv("FIRESIGHT_API_KEY", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def serve():
    servers = []

    def start(reply):
        servers.append(ChatMock(reply))
        return servers[-1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def questions(tmp_path):
    """Writes a question set and its pictures."""

    def write(count=12, images=4):
        for image in range(images):
            write_picture(tmp_path / "set" / "images" / f"{image}.jpg", image)
        return write_rows(tmp_path / "set" / "questions.jsonl", question_rows(count, images))

    return write
