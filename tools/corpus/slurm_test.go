//go:build linux

package corpus_test

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// The daemons bind to the address of the host's name, which startSlurm checks to be loopback.
const slurmConfiguration = `ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller port}
SlurmdPort={node port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
PlugStackConfig={folder}/no-plugins.conf
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=node Default=YES State=UP
`

// startSlurm runs a cluster of one node until the test ends, with all its state in a temporary folder.
func startSlurm(t *testing.T) {
	t.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin")
	for _, program := range []string{"munged", "slurmctld", "slurmd", "sbatch"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("Slurm is not installed (Debian: slurmctld slurmd slurm-client munge): %v", err)
		}
	}
	host, _ := os.Hostname()
	addresses, err := net.LookupIP(host)
	if err != nil || slices.ContainsFunc(addresses, func(ip net.IP) bool { return !ip.IsLoopback() }) {
		t.Skipf("Slurm would listen beyond loopback: %s is %v, %v", host, addresses, err)
	}
	me, err := user.Current()
	check(t, err)
	folder, err := os.MkdirTemp("", "slurm") // a socket's path must be short
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	in := func(name string) string { return filepath.Join(folder, name) }
	short, _, _ := strings.Cut(host, ".")
	configuration := strings.NewReplacer("{host}", short, "{user}", me.Username, "{folder}", folder,
		"{controller port}", freePort(t), "{node port}", freePort(t), "127.0.0.1", addresses[0].String())
	check(t, os.WriteFile(in("slurm.conf"), []byte(configuration.Replace(slurmConfiguration)), 0o600))
	check(t, os.WriteFile(in("munge.key"), []byte(rand.Text()+rand.Text()), 0o600))
	check(t, os.Mkdir(in("spool"), 0o700))
	t.Setenv("SLURM_CONF", in("slurm.conf"))

	// --force lets the socket lie in a folder that is closed to other users.
	startDaemon(t, "munged", "--foreground", "--force", "--socket", in("munge.socket"), "--key-file", in("munge.key"),
		"--pid-file", in("munge.pid"), "--seed-file", in("munge.seed"))
	await(t, "munged", func() bool { _, err := os.Stat(in("munge.socket")); return err == nil })
	startDaemon(t, "slurmctld", "-D")
	startDaemon(t, "slurmd", "-D", "-N", "node")
	await(t, "an idle node", func() bool { return slurmSays("sinfo", "--format=%t") == "idle" })
}

func slurmSays(program string, args ...string) string {
	output, _ := exec.Command(program, append(args, "--noheader")...).CombinedOutput() // a failure is in the text
	return strings.TrimSpace(string(output))
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	check(t, listener.Close())
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

func startDaemon(t *testing.T, program string, args ...string) {
	var log strings.Builder
	daemon := exec.CommandContext(t.Context(), program, args...)
	daemon.Stdout, daemon.Stderr, daemon.WaitDelay = &log, &log, 5*time.Second
	daemon.Cancel = func() error { return daemon.Process.Signal(syscall.SIGTERM) }
	daemon.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	check(t, daemon.Start())
	t.Cleanup(func() {
		if _ = daemon.Wait(); t.Failed() {
			t.Logf("%s:\n%s", program, &log)
		}
	})
}

func TestSweepOnSlurm(t *testing.T) {
	const awkward = "a 'b' $(touch ran) `touch ran`;%j\n#SBATCH -N9"
	study := []string{"sweep", awkward, "--vary", "sm.count=1..5", "--baseline", "sm.count=6", "--cold", "--csv", "-"}
	program := enterStudyFolder(t, awkward)
	startSlurm(t)
	traceSmallKernel(t, awkward)
	want := plainBinary.run(t, append(study, "--store", "none")...)
	study = append(study, "--slurm", "--tasks", "3")

	t.Run("rows equal local ones after a task is lost", func(t *testing.T) {
		var rows, notes strings.Builder
		sweep := exec.CommandContext(t.Context(), program, append(study, "--sbatch=--hold", "--retries=1")...)
		sweep.Stdout, sweep.Stderr = &rows, &notes
		check(t, sweep.Start())
		first := heldJob(t)
		check(t, exec.Command("scancel", first+"_1").Run())
		check(t, exec.Command("scontrol", "release", first+"_0,"+first+"_2").Run())
		check(t, exec.Command("scontrol", "release", heldJob(t)).Run())
		if err := sweep.Wait(); err != nil || rows.String() != want || !strings.Contains(notes.String(), "1 task failed;") {
			t.Errorf("ended with %v and %s\n%s", err, &notes, &rows)
		}
		if _, err := os.Stat("ran"); err == nil {
			t.Error("a name was run as a command")
		}
	})
	t.Run("tasks that keep failing are reported", func(t *testing.T) {
		check(t, os.Mkdir("broken", 0o777))
		check(t, os.WriteFile("broken/v1", nil, 0o666))
		result := plainBinary.try(t, append(study, "--store=broken", "--retries=0")...)
		if result.status != 1 || !strings.Contains(result.stderr, "3 tasks failed 1 time") ||
			!strings.Contains(result.stderr, `task 0 ended with "warpsim: results could not be kept`) {
			t.Errorf("got %+v", result)
		}
	})
	t.Run("a refusal is passed on", func(t *testing.T) {
		result := plainBinary.try(t, append(study, "--store=other", "--sbatch=--partition=absent")...)
		if result.status != 1 || !strings.Contains(result.stderr, "partition") {
			t.Errorf("got %+v", result)
		}
	})
	t.Run("Ctrl-C cancels the array", func(t *testing.T) {
		held := exec.CommandContext(t.Context(), program, append(study, "--store=other", "--sbatch=--hold")...)
		check(t, held.Start())
		heldJob(t)
		check(t, held.Process.Signal(os.Interrupt))
		if err := held.Wait(); err == nil || strings.Contains(slurmSays("squeue"), "JobHeld") {
			t.Errorf("ended with %v, and left %s", err, slurmSays("squeue"))
		}
	})
}

// heldJob waits for an array that is held, and returns its number.
func heldJob(t *testing.T) (job string) {
	await(t, "a held job", func() (found bool) {
		for line := range strings.Lines(slurmSays("squeue", "--format=%r %F")) {
			if job, found = strings.CutPrefix(strings.TrimSpace(line), "JobHeldUser "); found {
				break
			}
		}
		return found
	})
	return job
}
