"""The program that a confined process starts as: it gives up its rights, then runs a module.

Landlock decides which files it can open. A seccomp filter lists the system calls that it may make,
which closes what Landlock leaves open, or did in its earlier versions: sockets, signals, and the
modes and times of files. Neither can be undone, and both bind every program that it starts.
"""

import ctypes
import errno
import json
import os
import resource
import runpy
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import landlockpy
import pyseccomp
from landlockpy import AccessFS, Scope
from pyseccomp import EQ, MASKED_EQ, Arg

_READ_FILE = AccessFS.READ_FILE | AccessFS.EXECUTE
_WRITE_FILE = AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
_SCRATCH = ~(AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK | AccessFS.MAKE_SOCK | AccessFS.IOCTL_DEV)
_SIGNALS_ABI = 6

_ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close close_range
    dup dup2 dup3 pipe pipe2 sendfile copy_file_range fsync fdatasync ftruncate flock fadvise64
    creat stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 getdents
    getdents64 getcwd chdir fchdir readlink readlinkat rename renameat renameat2 rmdir unlink
    unlinkat link linkat symlink symlinkat
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd
    eventfd2 sendto recvfrom sendmsg recvmsg shutdown getsockname getpeername getsockopt
    brk mmap munmap mremap mprotect madvise msync mincore membarrier get_mempolicy
    fork vfork execve exit exit_group wait4 waitid futex set_robust_list set_tid_address rseq
    arch_prctl sched_yield sched_getaffinity sched_getparam sched_getscheduler getpriority getcpu
    sched_get_priority_max sched_get_priority_min riscv_flush_icache riscv_hwprobe
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack restart_syscall pause alarm getitimer setitimer timer_create timer_settime
    timer_gettime timer_delete timerfd_create timerfd_settime timerfd_gettime
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage
    getpid getppid gettid getpgrp getuid geteuid getgid getegid getresuid getresgid getgroups
    getrlimit getrandom uname sysinfo
"""
# Libraries make these calls in passing and stop if they fail, so they succeed and do nothing.
# A process that keeps its session and group cannot outlive its player.
_IGNORED = """
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat umask setsid setpgid
    setpriority sched_setaffinity mbind set_mempolicy
"""
_REFUSED = {
    errno.EACCES: "socket connect bind truncate",
    errno.ENOTSUP: "listxattr llistxattr flistxattr getxattr lgetxattr fgetxattr",
}
_NEW_NAMESPACES = 0x7E020000
_INT = 0xFFFFFFFF


def lock_down(readable: Iterable[str], scratch: str, memory: int, abi: int) -> None:
    """`abi` is the version of Landlock. This process must have only one thread."""
    for limit, most in ((resource.RLIMIT_DATA, memory), (resource.RLIMIT_FSIZE, memory)):
        hard = resource.getrlimit(limit)[1]
        most = most if hard == resource.RLIM_INFINITY else min(most, hard)
        resource.setrlimit(limit, (most, most))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.umask(0o077)
    calls = _call_filter(abi)
    with landlockpy.Ruleset(
        handled_fs=landlockpy.flags.fs_for_abi(abi),
        scoped=Scope.SIGNAL if abi >= _SIGNALS_ABI else Scope.NONE,
    ) as rules:
        for path in (path for path in map(Path, readable) if path.exists()):
            rules.allow_path(path, _READ_FILE | AccessFS.READ_DIR if path.is_dir() else _READ_FILE)
        rules.allow_path(os.devnull, _WRITE_FILE)
        rules.allow_path(scratch, _SCRATCH)
        _drop_capabilities()
        rules.restrict()
    calls.load()


def _drop_capabilities() -> None:
    """In a container, the author is often root."""
    version_3, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    if ctypes.CDLL(None, use_errno=True).capset(version_3, none):
        raise OSError(ctypes.get_errno(), "capset failed")


def _call_filter(abi: int) -> pyseccomp.SyscallFilter:
    # The C library falls back to an older call when it is told that a newer one does not exist.
    calls = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.ENOSYS))
    actions = {pyseccomp.ALLOW: _ALLOWED, pyseccomp.ERRNO(0): _IGNORED}
    actions |= {pyseccomp.ERRNO(number): names for number, names in _REFUSED.items()}
    for action, names in actions.items():
        for name in names.split():
            # Processors differ in which calls they have.
            if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) >= 0:
                calls.add_rule(action, name)
    for name, conditions in _allowed_with(abi):
        calls.add_rule(pyseccomp.ALLOW, name, *conditions)
    return calls


def _allowed_with(abi: int) -> Iterator[tuple[str, list[Arg]]]:
    """The calls that are allowed only with certain arguments."""
    # Before its third version, Landlock let O_TRUNC empty a file that was not opened for writing.
    for name, flags in (("open", 1), ("openat", 2)):
        yield name, [Arg(flags, MASKED_EQ, os.O_TRUNC, 0)]
        for mode in (os.O_WRONLY, os.O_RDWR):
            yield name, [Arg(flags, MASKED_EQ, os.O_ACCMODE, mode)]
    # The scratch folder is measured and removed from outside, so nothing in it may be closed off.
    for name, mode in (("mkdir", 1), ("mkdirat", 2)):
        yield name, [Arg(mode, MASKED_EQ, 0o700, 0o700)]
    yield "clone", [Arg(0, MASKED_EQ, _NEW_NAMESPACES, 0)]
    yield "prlimit64", [Arg(0, EQ, 0)]
    # A pair of datagram sockets could send to any address, and a pair of streams cannot.
    yield "socketpair", [Arg(0, EQ, 1), Arg(1, MASKED_EQ, 0xF, 1)]
    # Descriptors' flags, locks and pipes' sizes, but not F_SETOWN, which sends signals.
    for command in (*range(8), 36, 37, 38, 1030, 1031, 1032):
        yield "fcntl", [Arg(1, EQ, command)]
    # TCGETS, FIONREAD, FIONBIO, FIONCLEX and FIOCLEX.
    for request in (0x5401, 0x541B, 0x5421, 0x5450, 0x5451):
        yield "ioctl", [Arg(1, EQ, request)]
    # The signal that it gets when its parent dies, and the names of its threads.
    for option in (1, 15, 16):
        yield "prctl", [Arg(0, EQ, option)]
    for name in ("kill", "tgkill"):
        yield name, [] if abi >= _SIGNALS_ABI else [Arg(0, MASKED_EQ, _INT, os.getpid())]


if __name__ == "__main__":
    module, limits = sys.argv[1:]
    del sys.argv[1:]
    lock_down(**json.loads(limits))
    runpy.run_module(module, run_name="__main__")
