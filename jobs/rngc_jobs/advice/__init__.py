"""Plans that retime a timetable: making one, and flying a period again under one."""
