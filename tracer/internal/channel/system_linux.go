package channel

import (
	"errors"
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The sockets block. Go's poller would add two system calls and a thread switch to each call of the program.

func listen(address string) (int, error) {
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	if err = unix.Bind(socket, &unix.SockaddrUnix{Name: "@" + address}); err == nil {
		err = unix.Listen(socket, unix.SOMAXCONN)
	}
	if err != nil {
		closeSocket(socket)
	}
	return socket, err
}

func accept(listener int) (socket, pid int, err error) {
	for {
		socket, _, err = unix.Accept4(listener, unix.SOCK_CLOEXEC)
		if err == unix.EINTR || err == unix.ECONNABORTED {
			continue
		} else if err != nil {
			return 0, 0, err
		}
		peer, err := unix.GetsockoptUcred(socket, unix.SOL_SOCKET, unix.SO_PEERCRED)
		if err == nil && int(peer.Uid) == os.Geteuid() {
			return socket, int(peer.Pid), nil
		}
		closeSocket(socket)
	}
}

func receive(socket int, message []byte) error {
	for {
		if got, err := unix.Read(socket, message); got == len(message) {
			return nil
		} else if err != unix.EINTR {
			return ErrClosed
		}
	}
}

func send(socket int, message []byte, file int) error {
	var rights []byte
	if file != noFile {
		rights = unix.UnixRights(file)
	}
	for {
		if err := unix.Sendmsg(socket, message, rights, nil, unix.MSG_NOSIGNAL); err == nil {
			return nil
		} else if err != unix.EINTR {
			return ErrClosed
		}
	}
}

func awaitHangUp(socket int) {
	for {
		if _, err := unix.Poll([]unix.PollFd{{Fd: int32(socket), Events: unix.POLLRDHUP}}, -1); err != unix.EINTR {
			return
		}
	}
}

func shutDown(socket int)    { _ = unix.Shutdown(socket, unix.SHUT_RDWR) }
func closeSocket(socket int) { _ = unix.Close(socket) }

func mapShared(size int) (file int, data []byte, err error) {
	if file, err = unix.MemfdCreate("warpsim", unix.MFD_CLOEXEC); err != nil {
		return 0, nil, err
	}
	if err = unix.Ftruncate(file, int64(size)); err == nil {
		data, err = unix.Mmap(file, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_NORESERVE)
	}
	if err != nil {
		closeSocket(file)
	}
	return file, data, err
}

func unmap(data []byte)    { _ = unix.Munmap(data) }
func discard(pages []byte) { _ = unix.Madvise(pages, unix.MADV_REMOVE) }

func transfer(pid int, address uint64, data []byte, write bool) error {
	move := unix.ProcessVMReadv
	if write {
		move = unix.ProcessVMWritev
	}
	for len(data) > 0 { // one call moves under 2 GiB
		local := []unix.Iovec{{Base: &data[0]}}
		local[0].SetLen(len(data))
		moved, err := move(pid, local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(data)}}, 0)
		switch {
		case errors.Is(err, unix.EFAULT), errors.Is(err, unix.EINVAL):
			return ErrBadAddress
		case errors.Is(err, unix.ESRCH):
			return ErrClosed
		case err != nil:
			return fmt.Errorf("cannot reach the program's memory: %w (process_vm_readv must be allowed: "+
				"kernel.yama.ptrace_scope at most 1, and no container rule against it)", err)
		}
		data, address = data[moved:], address+uint64(moved)
	}
	return nil
}

func gather(pid int, parts []Part) (whole bool) {
	local, remote, total := make([]unix.Iovec, len(parts)), make([]unix.RemoteIovec, len(parts)), 0
	for i, part := range parts {
		local[i].Base, remote[i] = unsafe.SliceData(part.Data), unix.RemoteIovec{Base: uintptr(part.Address), Len: len(part.Data)}
		local[i].SetLen(len(part.Data))
		total += len(part.Data)
	}
	moved, _ := unix.ProcessVMReadv(pid, local, remote, 0)
	return moved == total
}
