"""JupyterLab in Chromium, with one notebook open."""

import io
import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress

import numpy as np
from PIL import Image
from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.by import By

from desktop import eventually, running
from support import need_tool

SERVER = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--expose-app-in-browser",
    "--LabApp.extension_manager=readonly",  # this and the next two would go to the network
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]
_NO_TOASTS = {"textContent": ".Toastify {display: none}"}  # they would lie over the cells


@contextmanager
def open_lab(folder, cells, **environment):
    need_tool("chromium", "chromium")
    need_tool("chromedriver", "chromium-driver")
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = {"cells": [blank | {"source": cell} for cell in cells], "metadata": kernel}
    (folder / "a.ipynb").write_text(json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 4}))
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        environment[name] = str(folder / ".jupyter")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "window-size=1200,1100"):
        options.add_argument(f"--{flag}")
    with ExitStack() as stack:
        quiet = {"stdout": stack.enter_context((folder / ".log").open("w")), "stderr": subprocess.STDOUT}
        command = sys.executable, "-m", "jupyterlab", *SERVER
        stack.enter_context(running(*command, cwd=folder, env=os.environ | environment, **quiet))
        browser = stack.enter_context(webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))))
        yield Lab(browser, eventually(lambda: _server_in(folder / ".jupyter")))


def _server_in(folder):
    with suppress(StopIteration, ValueError):  # not written yet
        return json.loads(next(folder.glob("jpserver-*.json")).read_text())
    return None


class Lab:
    def __init__(self, browser, server):
        self.browser = browser
        self._until(lambda: browser.get(f"{server['url']}lab/tree/a.ipynb?token={server['token']}") or True)
        panel = "window.jupyterapp.shell.currentWidget"
        self._until(lambda: browser.execute_script(f"return {panel}.sessionContext.session.kernel.status == 'idle'"))
        browser.execute_script(
            "document.head.append(Object.assign(document.createElement('style'), arguments[0]))", _NO_TOASTS
        )

    def _until(self, look):
        def attempt():
            with suppress(WebDriverException):  # the page is still changing
                return look()

        return eventually(attempt)

    def command(self, name):
        self.browser.execute_script("window.jupyterapp.commands.execute(arguments[0])", name)

    def run(self, index):
        self.browser.execute_script(
            "window.jupyterapp.shell.currentWidget.content.activeCellIndex = arguments[0]", index
        )
        self.command("notebook:run-cell")

    def find(self, index, selector):
        """The first such element in a cell's output, once there is one."""
        where = f".jp-Cell[data-windowed-list-index='{index}'] .jp-OutputArea {selector}"
        return self._until(lambda: self.browser.find_element(By.CSS_SELECTOR, where))

    def says(self, index, text):
        """All the text of a cell's output, once it has this in it."""
        return self._until(lambda: text in (whole := self.find(index, "").text) and whole)

    def shows(self, element, test):
        """Waits until `test` is true of the element's RGB pixels."""
        return self._until(lambda: test(np.asarray(Image.open(io.BytesIO(element.screenshot_as_png)).convert("RGB"))))

    def hand(self):
        return webdriver.ActionChains(self.browser, duration=40)

    def wheel(self, element, x, y, notches):
        """Places are from the element's middle."""
        self.hand().scroll_from_origin(ScrollOrigin.from_element(element, x, y), 0, -100 * notches).perform()
