"""The study's errors, each with its exit status."""


class StudyError(Exception):
    status = 1


class UsageError(StudyError):
    status = 2
