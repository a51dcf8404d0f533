//go:build !linux

package channel

import "errors"

func listen(string) (int, error)               { return 0, errors.ErrUnsupported }
func accept(int) (int, int, error)             { return 0, 0, errors.ErrUnsupported }
func receive(int, []byte) error                { return errors.ErrUnsupported }
func send(int, []byte, int) error              { return errors.ErrUnsupported }
func mapShared(int) (int, []byte, error)       { return 0, nil, errors.ErrUnsupported }
func transfer(int, uint64, []byte, bool) error { return errors.ErrUnsupported }
func awaitHangUp(int)                          {}
func shutDown(int)                             {}
func closeSocket(int)                          {}
func unmap([]byte)                             {}
func discard([]byte)                           {}
func gather(int, []Part) bool                  { return false }
