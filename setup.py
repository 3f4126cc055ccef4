"""Hand the facts in settings.ini to setuptools."""

from configparser import ConfigParser

from setuptools import setup

settings = ConfigParser(default_section="unused")
settings.read("settings.ini", encoding="utf-8")

setup(
    author=settings["DEFAULT"]["author"],
    install_requires=settings["DEFAULT"]["requirements"].split(),
    extras_require={name: packages.split() for name, packages in settings["extras"].items()},
)
