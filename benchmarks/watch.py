"""`firesight watch` with many mock cameras on loopback, each giving a 2 MP frame a minute.

Run it as `./dev bench watch`. The frames are real ones from FIRESIGHT_DATA, enlarged and given
grain, or else rendered ones. `--interval 5` overloads it.
"""

import argparse
import asyncio
import collections
import io
import os
import re
import sys
import tempfile
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import psutil
from PIL import Image

import firesight as fs

SIZE = 1920, 1080
FRAMES = 20  # more than the watcher remembers, so that none is a repeat


def frames():
    data = os.environ.get("FIRESIGHT_DATA")
    real = sorted(Path(data).glob("smoke/sequences/*wc-s*/*_-*.jpg")) if data else []
    for i in range(FRAMES):
        view = Image.open(real[i]) if real else Image.fromarray(fs.render_scene(smoke=False)[0])
        grain = np.random.default_rng(i).normal(0, 3, (*SIZE[::-1], 1))
        pixels = (np.asarray(view.resize(SIZE)) + grain).clip(0, 255).astype(np.uint8)
        Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=88)
        yield file.getvalue()


def totals(url):
    with urlopen(url + "metrics") as reply:
        text = reply.read().decode()
    sums = collections.Counter()
    for name, labels, value in re.findall(r"^firesight_(\w+)(\{.*\})? (\S+)$", text, re.M):
        state = re.search(r'state="(\w+)"', labels)
        sums[state[1] if state else name] += float(value)
    return sums


async def run(options, folder):
    pictures, served = list(frames()), collections.Counter()

    async def camera(reader, writer):
        name = (await reader.readuntil(b"\r\n\r\n")).split()[1]
        body = pictures[served[name] % FRAMES]
        served[name] += 1
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))
        writer.close()

    server = await asyncio.start_server(camera, "127.0.0.1", 0, backlog=1024)
    site = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    config = f'listen = "127.0.0.1:0"\ninterval_seconds = {options.interval}\n' + "".join(
        f'[[camera]]\nname = "{i}"\nsource = "{site}/{i}"\n' for i in range(options.cameras)
    )
    (folder / "cameras.toml").write_text(config)
    command = ["-m", "firesight", "watch", "-q", folder / "cameras.toml"]
    command += ["--model", options.model] if options.model else []
    watcher = await asyncio.create_subprocess_exec(sys.executable, *command, stdout=-1)
    url = (await watcher.stdout.readline()).decode().split()[-1]
    output = asyncio.create_task(watcher.stdout.read())
    process = psutil.Process(watcher.pid)
    print(f"{options.cameras} cameras, {len(pictures[0]) // 1000} kB a frame")
    print("minute  served  searched  dropped  errors  behind     MB  CPU seconds")
    try:
        for minute in range(1, options.minutes + 1):
            await asyncio.sleep(60)
            sums = await asyncio.to_thread(totals, url)
            counts = [sums[f"frames_{name}_total"] for name in ("searched", "dropped")]
            print(
                f"{minute:6}{served.total():8}{counts[0]:10.0f}{counts[1]:9.0f}"
                f"{sums['frame_errors_total']:8.0f}{sums['unsearched']:8.0f}"
                f"{process.memory_info().rss / 1e6:7.0f}{sum(process.cpu_times()[:2]):13.0f}",
                flush=True,
            )
    finally:
        watcher.terminate()
        await output
        await watcher.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cameras", type=int, default=500)
    parser.add_argument("--interval", type=float, default=60)
    parser.add_argument("--minutes", type=int, default=15)
    parser.add_argument("--model", help="default: the bundled one")
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(run(parser.parse_args(), Path(folder)))


if __name__ == "__main__":
    main()
