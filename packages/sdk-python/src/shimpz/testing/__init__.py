"""Tests an Action with scripted provider replies and human answers, with no server."""

from shimpz.testing._operation import run_action
from shimpz.testing._values import Call, Outcome, Plan, Reply, Request, ScriptError, Upload

__all__ = ["Call", "Outcome", "Plan", "Reply", "Request", "ScriptError", "Upload", "run_action"]
