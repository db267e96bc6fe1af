class StudyError(Exception):
    status = 1


class UsageError(StudyError):
    status = 2
