"""A kind of action from outside the package: adding a line to the owner's to-do file, and then replying."""

from pathlib import Path
from typing import Literal

from triage.actions import Action, edits
from triage.actions.base import Result
from triage.actions.reply import Reply
from triage.actions.tool import Text, Tool
from triage.domain import NotDone, TextRecord


class AddTask(Tool):
    """Propose a task for the owner's list, with the reply that confirms it."""

    name = "add_task"
    task: Text
    file: str
    reply: str = ""

    def use(self, context, history):
        then = [Reply(**vars(context.envelope) | {"body": self.reply})] if self.reply else []
        return Task(task=self.task, file=self.file, then=then)


class TaskRecord(TextRecord):
    file: str


class Task(Action):
    kind: Literal["task"] = "task"
    task: str
    file: str

    noun, plural, verb, participle = "task", "tasks", "Add", "added"
    tool_name = AddTask.name

    @classmethod
    def tools(cls, context):
        return [AddTask]

    def summary(self, zone):
        return self.task

    def record(self) -> TaskRecord:
        return TaskRecord(text=self.task, file=self.file)

    def fields(self, zone):
        return edits.Changes(subject=self.task)

    def edited(self, changes, zone, now):
        return self.model_copy(update={"task": edits.line("task", changes.subject, self.task)})

    def perform(self, attempt):
        try:
            with Path(self.file).open("a") as file:
                file.write(f"{self.task}\n")
        except FileNotFoundError:
            raise NotDone("the list's folder is missing") from None
        return Result()
