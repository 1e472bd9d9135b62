"""Serves a page on localhost, opens it in headless Chromium, and prints what it posts back."""
import functools
import http.server
import os
import queue
import subprocess
import sys
import tempfile
import threading

posted = queue.Queue()


class Handler(http.server.SimpleHTTPRequestHandler):
    def do_POST(self):
        posted.put(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.send_response(204)
        self.end_headers()

    def log_message(self, *arguments):
        pass


directory, page = os.path.split(os.path.abspath(sys.argv[1]))
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=directory))
threading.Thread(target=server.serve_forever, daemon=True).start()

with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
    browser = subprocess.Popen(
        ["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else []),
         f"http://127.0.0.1:{server.server_port}/{page}"],
        stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        print(posted.get(timeout=60))
    finally:
        browser.terminate()
        browser.wait()
