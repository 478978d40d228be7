from pathlib import Path

from nova_core import api


class PipeChat(api.Chat):
    def __init__(self, command: list[str], folder: Path) -> None:
        self.command, self.folder = command, folder
        self.history = ""

    def send(self, message: api.Message) -> api.Reply:
        prompt = f"{self.history}User:\n{message.text}\n"
        done = api.run_program(self.command, self.folder, timeout=300, stdin=prompt.encode())
        if done.status != 0 or not done.stdout.strip():
            raise api.ProviderError(f"{self.command[0]} gave no answer. {done.stderr}")
        self.history = f"{prompt}\nAssistant:\n{done.stdout}\n"
        return api.Reply(done.stdout)


class PipeProvider(api.Provider):
    name = "pipe"
    description = "Any program that reads a prompt and prints a reply"

    def open(self, context: api.ChatContext) -> api.Chat:
        command = context.settings.user("providers.pipe").get("command")
        if not command or not isinstance(command, list):
            raise api.ConfigError("Set providers.pipe.command to a list of arguments.")
        return PipeChat([str(word) for word in command], context.folder)
