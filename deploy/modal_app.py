"""quoth on Modal. It scales to zero when idle.

    modal secret create quoth --from-dotenv deploy/.env --force
    modal deploy deploy/modal_app.py --strategy recreate
    python deploy/modal_app.py token create --person ada     # any quoth command, on the server

A volume takes one writer, hence one container, and `recreate` so that two never overlap.
With QUOTH_DATABASE the store is in PostgreSQL, and `max_containers` may be raised.
"""

import subprocess
import sys
from pathlib import Path

import modal

HOME = "/data/home"

source = Path(__file__).resolve().parent.parent
wanted = modal.FilePatternMatcher("pyproject.toml", "README.md", "LICENSE", "src/**")
image = (
    modal.Image.debian_slim(python_version="3.13")
    .add_local_dir(source, "/source", copy=True, ignore=~wanted)
    .run_commands("pip install '/source[server]'")
    .env({"QUOTH_HOME": HOME, "XDG_CACHE_HOME": "/data/cache"})
)
volume = modal.Volume.from_name("quoth", create_if_missing=True)
app = modal.App("quoth")


@app.cls(
    image=image,
    volumes={"/data": volume},
    secrets=[modal.Secret.from_name("quoth", required_keys=["QUOTH_PUBLIC_URL"])],
    min_containers=0,
    max_containers=1,
    scaledown_window=300,
    memory=2048,
)
@modal.concurrent(max_inputs=100)
class Server:
    @modal.enter()
    def start(self):
        # quoth is installed in the image, and need not be where this file is deployed from.
        from quoth.server.hosted import Hosted
        from quoth.server.metrics import start_log

        start_log()
        self.hosted = Hosted(HOME, save=volume.commit)

    @modal.asgi_app(label="quoth")
    def web(self):
        return self.hosted.app

    @modal.method()
    def command(self, words: list[str]):
        """Runs beside the server, since another container would be a second writer."""
        done = subprocess.run(["quoth", *words], capture_output=True, text=True, cwd=HOME)
        self.hosted.save()
        return done.returncode, done.stdout, done.stderr


if __name__ == "__main__":
    code, output, errors = modal.Cls.from_name("quoth", "Server")().command.remote(sys.argv[1:])
    sys.stdout.write(output)
    sys.stderr.write(errors)
    sys.exit(code)
