"""What the procedure asks of every session in a study, which is known without loading any."""

from oz_jupyter.core.state.outline import SessionFact
from oz_jupyter.features.procedure.state import progress_of

is_excluded = SessionFact("excluded", lambda session: progress_of(session).excluded)
has_steps = SessionFact("steps", lambda session: bool(progress_of(session).steps))
plan_row = SessionFact("row", lambda session: row.number if (row := progress_of(session).row) else None)
visit = SessionFact("visit", lambda session: progress_of(session).visit)
recruiter_id = SessionFact("recruiter_id", lambda session: progress_of(session).recruiter_id)
recruiter_hash = SessionFact("recruiter_hash", lambda session: progress_of(session).recruiter_hash)
conditions = SessionFact("conditions", lambda session: [block.condition for block in progress_of(session).blocks])
tasks = SessionFact("tasks", lambda session: [block.task_name for block in progress_of(session).blocks])

FACTS = (is_excluded, has_steps, plan_row, visit, recruiter_id, recruiter_hash, conditions, tasks)
