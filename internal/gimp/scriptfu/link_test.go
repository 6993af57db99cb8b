package scriptfu

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/testenv"
)

func reply(text string) []byte {
	return append(binary.BigEndian.AppendUint16([]byte{magic, 0}, uint16(len(text))), text...)
}

// pretend serves one connection on a port of its own, and answers each request, given its mark.
func pretend(t *testing.T, answer func(mark string) []byte) Server {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		for header := make([]byte, 3); err == nil; {
			_, _ = io.ReadFull(conn, header)
			request := make([]byte, binary.BigEndian.Uint16(header[1:]))
			if _, err = io.ReadFull(conn, request); err == nil {
				_, err = conn.Write(answer(regexp.MustCompile(`<\w+ \d+>`).FindString(string(request))))
			}
		}
	}()
	return Server{Address: listener.Addr().String()}
}

func TestWhatIsNotGIMP3(t *testing.T) {
	for want, answer := range map[fault.Code]func(string) []byte{
		fault.InvalidSettings: func(string) []byte { return []byte("HTTP/1.1 400 Bad Request\r\n\r\n") },
		fault.ProgramTooOld:   func(mark string) []byte { return reply(mark + "2.10.38" + mark + "#t") },
		fault.HostLost:        func(string) []byte { return reply("") },
	} {
		if _, err := pretend(t, answer).Dial(t.Context()); fault.CodeOf(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAReplyMeantForAnotherIsDropped(t *testing.T) {
	answers := []string{"3.0.4", "", `.(#t "0123abcd" #f)`, `+(#t (#t "ri`, `.ght"))`}
	link, err := pretend(t, func(mark string) []byte {
		answer := answers[0]
		answers = answers[1:]
		return append(reply(`<OTHER 4>.(#t (#t "wrong"))<OTHER 4>`), reply("noise"+mark+answer+mark+"#t")...)
	}).Dial(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer link.Close()
	outcomes, err := link.Execute(t.Context(), 0, []pdb.Step{{Op: pdb.OpCall, Name: "gimp-version"}})
	if err != nil || outcomes[0].Values[0] != "right" || link.Info().Run != "0123abcd" {
		t.Errorf("got %+v, %v from %+v", outcomes, err, link.Info())
	}
}

func TestNothingListening(t *testing.T) {
	if _, err := (Server{Address: fmt.Sprint("127.0.0.1:", testenv.Ports(t, 1)[0])}).Dial(t.Context()); !errors.Is(err, pdb.ErrGone) {
		t.Errorf("got %v", err)
	}
}

// Nothing is dialled here.
func TestOnlyLoopbackIsPermitted(t *testing.T) {
	for address, want := range map[string]bool{
		"127.0.0.1:1": true, "[::1]:1": true, "localhost:1": true,
		"192.0.2.1:1": false, "0.0.0.0:1": false, ":1": false, "localhost.example:1": false, "127.0.0.1.example:1": false,
	} {
		if _, err := (Server{Address: address}).permitted(); (err == nil) != want {
			t.Errorf("%s: got %v", address, err)
		}
		if _, err := (Server{Address: address, AllowRemote: true}).permitted(); err != nil {
			t.Errorf("%s, when allowed: got %v", address, err)
		}
	}
}
