"""The job: load, build, audit, publish. `job.py` calls the steps in order."""
