"""From a match's log to shapes, poses or video, in a process of its own.

Drawing runs a game's `render`, which may need a display, and can hang or end the process. So it
happens after play, and its failure costs only the pictures. `Artist` is the way in. A new way to
draw is a `Style`, a branch of `process.draw`, and a member of `Drawing` for what it makes.
"""
