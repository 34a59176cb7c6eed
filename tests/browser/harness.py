"""Drives the browsers on PATH through Selenium."""

import base64
import os
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from selenium import webdriver
from selenium.common.exceptions import InvalidSessionIdException, StaleElementReferenceException

os.environ |= {"SE_OFFLINE": "true", "SE_AVOID_STATS": "true"}

AXE = Path(__file__).parents[2] / "site/app/node_modules/axe-core/axe.min.js"
PATIENCE = int(os.environ.get("MATCHPROOF_PATIENCE", 180))
# Chromium and Firefox are told that this name is loopback.
INSECURE_HOST = "matchproof.test"
PROGRAMS = {
    "chromium": [("chromium", "chromium-browser", "google-chrome"), ("chromedriver",)],
    "firefox": [("firefox-esr", "firefox"), ("geckodriver",)],
    "webkit": [("Xvfb",), ("WebKitWebDriver",)],
}
_CHROMIUM_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # Else it ignores all but 200 changes of address in ten seconds.
    "--disable-ipc-flooding-protection",
    "--disable-dev-shm-usage",
    "--no-proxy-server",
    f"--host-resolver-rules=MAP {INSECURE_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
_FIREFOX_PREFERENCES = {
    "network.dns.localDomains": INSECURE_HOST,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.trr.mode": 5,
    "dom.security.https_first": False,
}
_FIND_ALL = """
const found = [];
const search = (root) => {
  found.push(...root.querySelectorAll(arguments[0]));
  for (const { shadowRoot } of root.querySelectorAll("*")) if (shadowRoot) search(shadowRoot);
};
search(document);
"""


def insecure(page, site):
    """The site's address, under a name for loopback that the browser does not count as secure."""
    return site.url.replace(
        "127.0.0.1", "[::ffff:127.0.0.1]" if page.name == "webkit" else INSECURE_HOST
    )


def programs(name):
    return [next(filter(None, map(shutil.which, names)), None) for names in PROGRAMS[name]]


def missing_programs(name):
    return [
        names[0] for names, path in zip(PROGRAMS[name], programs(name), strict=True) if not path
    ]


@contextmanager
def open_browser(name):
    with ExitStack() as stack:
        driver = {"chromium": _chromium, "firefox": _firefox, "webkit": _webkit}[name](
            stack, *programs(name)
        )
        stack.callback(driver.quit)
        driver.set_script_timeout(PATIENCE)
        page = Page(name, driver)
        page.resize(1280)
        yield page


def _chromium(_stack, browser, driver):
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in (*_CHROMIUM_FLAGS, *["--no-sandbox"] * as_root):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def _firefox(_stack, browser, driver):
    options = webdriver.FirefoxOptions()
    options.binary_location = browser
    options.add_argument("-headless")
    for name, value in _FIREFOX_PREFERENCES.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


def _webkit(stack, xvfb, driver):
    screen = stack.enter_context(
        subprocess.Popen(
            [xvfb, "-displayfd", "1", "-screen", "0", "1400x1100x24", "-nolisten", "tcp"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
    )
    stack.callback(screen.terminate)
    display = f":{screen.stdout.readline().decode().strip()}"
    environment = {**os.environ, "DISPLAY": display, "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
    service = webdriver.WebKitGTKService(driver, env=environment)
    return webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service)


class Page:
    """Selectors reach into shadow roots, though one selector cannot cross into one."""

    def __init__(self, name, driver):
        self.name, self.driver = name, driver
        self.cores = None

    def open(self, url):
        self.driver.get(url)
        if self.cores:
            self.claim_cores(self.cores)

    def crashed(self):
        try:
            self.run("return null")
        except InvalidSessionIdException:
            return True
        return False

    def claim_cores(self, cores):
        """Until the next page opens."""
        told = "Object.defineProperty(navigator, 'hardwareConcurrency', arguments[0]); return null"
        self.run(told, {"value": cores, "configurable": True})

    def run(self, script, *arguments):
        """The script may return a promise."""
        return self.driver.execute_script(script, *arguments)

    def wait(self, condition, what="the condition", seconds=None):
        deadline = time.monotonic() + (seconds or PATIENCE)
        while not (value := condition()):
            if time.monotonic() > deadline:
                shown = " | ".join(self.texts("[role=alert], [role=status]"))
                raise AssertionError(f"{self.name} never saw {what}. The page says: {shown}")
            time.sleep(0.1)
        return value

    def all(self, selector):
        return self.run(f"{_FIND_ALL} return found", selector)

    def texts(self, selector):
        texts = self.run(f"{_FIND_ALL} return found.map((one) => one.textContent)", selector)
        return [" ".join(text.split()) for text in texts]

    def states(self, selector):
        return self.run(f"{_FIND_ALL} return found.map((one) => one.dataset.state)", selector)

    def find(self, selector):
        return self.wait(lambda: self.all(selector), selector)[0]

    def text(self, selector):
        return self.wait(lambda: self.texts(selector), selector)[0]

    def wait_text(self, selector, words):
        def having():
            return [text for text in self.texts(selector) if words in text]

        return self.wait(having, f'"{words}" in {selector}')[0]

    def click(self, selector):
        def clicked():
            element = self.find(selector)
            try:
                self.run("arguments[0].scrollIntoView({block: 'center'})", element)
                element.click()
            except StaleElementReferenceException:
                return False
            return True

        self.wait(clicked, f"a steady {selector}")

    def set(self, selector, value):
        """Give a field a value, as typing or picking would."""
        self.run(
            """const [field, value] = arguments;
            field.value = value;
            field.dispatchEvent(new Event("input", {bubbles: true}));
            field.dispatchEvent(new Event("change", {bubbles: true}));
            """,
            self.find(selector),
            str(value),
        )

    def give_file(self, selector, name, data):
        """Pick a file for an input, or drop it on the left of any other element."""
        self.run(
            """const [target, name, packed] = arguments;
            const dataTransfer = new DataTransfer();
            const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
            dataTransfer.items.add(new File([bytes], name));
            if (target.type === "file") {
              target.files = dataTransfer.files;
              target.dispatchEvent(new Event("change"));
            } else {
              const drop = new Event("drop", {bubbles: true});
              target.dispatchEvent(Object.assign(drop, {dataTransfer, clientX: 0}));
            }""",
            self.find(selector),
            name,
            base64.b64encode(data).decode(),
        )

    def resize(self, width, height=900):
        """Only Chromium goes narrower than about 500 pixels."""
        if self.name == "chromium":
            metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
            self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        elif self.name == "firefox":
            self.driver.set_window_size(width, height)

    def prefer(self, **features):
        """In Chromium, set media features: `color_scheme="dark"`, `reduced_motion="reduce"`."""
        listed = [
            {"name": f"prefers-{name.replace('_', '-')}", "value": value}
            for name, value in features.items()
        ]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": listed})

    def overflows(self):
        return self.run(
            "const all = document.documentElement; return all.scrollWidth > all.clientWidth"
        )

    def violations(self):
        """What axe-core finds, however slight."""
        found = self.run(f"{AXE.read_text()}; return axe.run().then((all) => all.violations)")
        return [
            f"{rule['id']}: {node['target']} {node['failureSummary']}"
            for rule in found
            for node in rule["nodes"]
        ]

    def screenshot(self, path):
        self.driver.save_screenshot(str(path))
