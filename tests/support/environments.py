"""Small Python environments, with distributions laid out as an installer lays them out."""

import base64
import hashlib
import shutil
import sys
import venv

SITE = f"lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"


class Environment:
    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self.site = folder / SITE

    def install(self, name, version, files, *, requires=(), tag="cp311-cp311-linux_x86_64", local=False):
        for old in self.site.glob(f"{name}-*.dist-info"):
            shutil.rmtree(old)
        info = f"{name}-{version}.dist-info"
        needs = "".join(f"Requires-Dist: {one}\n" for one in requires)
        files = files | {
            f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
            f"{info}/WHEEL": f"Tag: {tag}\n",
        }
        if local:
            files[f"{info}/direct_url.json"] = f'{{"url": "file://{self.site}", "dir_info": {{}}}}'
        record = ""
        for path, text in files.items():
            (self.site / path).parent.mkdir(parents=True, exist_ok=True)
            (self.site / path).write_text(text)
            digest = base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()).decode().rstrip("=")
            record += f"{path},sha256={digest},{len(text)}\n"
        (self.site / info / "RECORD").write_text(f"{record}{info}/RECORD,,\n")
        return self

    def console_script(self, name, code):
        """For the distribution of that name. As an installer's does, it names this environment's Python."""
        (info,) = self.site.glob(f"{name}-*.dist-info")
        (info / "entry_points.txt").write_text(f"[console_scripts]\n{name} = {name}:main\n")
        script = self.site.parents[2] / "bin" / name
        script.write_text(f"#!{script.parent}/python\n{code}\n")
        script.chmod(0o755)
