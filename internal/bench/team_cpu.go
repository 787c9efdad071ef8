//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/knack/knack/internal/pgtest"
)

// hubCPU is the CPU time of knack, and of all of PostgreSQL's processes.
type hubCPU struct{ knack, postgres time.Duration }

func (c hubCPU) minus(d hubCPU) hubCPU { return hubCPU{c.knack - d.knack, c.postgres - d.postgres} }

func (c hubCPU) each(n int) hubCPU {
	return hubCPU{c.knack / time.Duration(n), c.postgres / time.Duration(n)}
}

func (c hubCPU) String() string {
	return fmt.Sprintf("%.2f + %.2f ms", 1000*c.knack.Seconds(), 1000*c.postgres.Seconds())
}

// hubMeter holds the process IDs of knack and, if there is one, of PostgreSQL's first process. It reads zero except on Linux.
type hubMeter struct{ knack, postgres int }

func (m hubMeter) read() hubCPU { return hubCPU{familyCPU(m.knack), familyCPU(m.postgres)} }

// awaitRest returns the reading once the hub has done all that it puts off, or after some minutes.
func (m hubMeter) awaitRest() hubCPU {
	const quiet, step = 35 * time.Second, time.Second // longer than the index is put off
	last, busy := m.read(), time.Now()
	rested := last
	for giveUp := time.Now().Add(5 * time.Minute); time.Since(busy) < quiet && time.Now().Before(giveUp); {
		time.Sleep(step)
		now := m.read()
		if used := now.minus(last); used.knack+used.postgres > step/10 {
			busy, rested = time.Now(), now
		}
		last = now
	}
	return rested
}

// familyCPU returns the CPU time of a process and its children, those that have ended too.
func familyCPU(pid int) (cpu time.Duration) {
	const tick = 10 * time.Millisecond
	if fields := statOf(pid); len(fields) > 14 {
		for _, field := range fields[11:15] {
			ticks, _ := strconv.Atoi(field)
			cpu += time.Duration(ticks) * tick
		}
	}
	children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", pid))
	for field := range strings.FieldsSeq(string(children)) {
		child, _ := strconv.Atoi(field)
		cpu += familyCPU(child)
	}
	return cpu
}

// statOf returns the fields of a process's status that follow its name, or none.
func statOf(pid int) []string {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
}

// postmasterOf returns the ID of a server's first process, or 0.
func postmasterOf(server string) (int, error) {
	child, err := pgtest.Checkpointer(server)
	if fields := statOf(child); err == nil && len(fields) > 1 {
		return strconv.Atoi(fields[1])
	}
	return 0, err
}
