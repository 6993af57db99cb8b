package bridge

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/coder/websocket/wsjson"
)

// greeting is any of the handshake's three messages. They stay the same in every version of the protocol, so that only
// a paired plug-in can make Easel report a mismatch.
type greeting struct {
	Type     string `json:"type"`
	Protocol int    `json:"protocol,omitempty"`
	Nonce    string `json:"nonce,omitempty"`
	// Dialled is when the plug-in began to connect, in Unix milliseconds.
	Dialled int64  `json:"dialled,omitempty"`
	Proof   string `json:"proof,omitempty"`
	Info    Info   `json:"info,omitzero"`
}

const mostGreetingBytes = 1024

var (
	errNoHello  = errors.New("the first message is no hello")
	errTooEarly = errors.New("the plug-in dialled before the port was Easel's")
	errUnproven = errors.New("the peer did not prove that it is paired")
)

// handshake returns the plug-in's protocol and Info once it has proved that it is paired. The port closes a connection
// that takes too long.
func (v visitor) handshake() (greeting, error) {
	ctx := context.Background()
	v.socket.SetReadLimit(mostGreetingBytes)
	var hello, ready greeting
	if err := wsjson.Read(ctx, v.socket, &hello); err != nil || hello.Type != "hello" {
		return greeting{}, errNoHello
	}
	// Whoever had the port before Easel could have kept the plug-in's connection, to pass the handshake along.
	if now := time.Now(); now.Sub(time.UnixMilli(hello.Dialled)) > now.Sub(v.port.opened) {
		return greeting{}, errTooEarly
	}
	challenge := greeting{Type: "challenge", Protocol: Protocol, Nonce: rand.Text()}
	challenge.Proof = proof(v.port.pairing.secret, "easel", v.port.number, hello, challenge)
	if err := wsjson.Write(ctx, v.socket, challenge); err != nil {
		return greeting{}, err
	}
	want := proof(v.port.pairing.secret, "plugin", v.port.number, hello, challenge)
	if err := wsjson.Read(ctx, v.socket, &ready); err != nil || ready.Type != "ready" || !hmac.Equal([]byte(ready.Proof), []byte(want)) {
		return greeting{}, errUnproven
	}
	return greeting{Protocol: hello.Protocol, Info: ready.Info}, nil
}

// proof shows that one side knows the secret, and is of no use to the other side, on another port or at another time.
func proof(secret, role string, port int, hello, challenge greeting) string {
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "easel-photoshop %s %d %d %d %d %s %s", role, port, hello.Dialled, hello.Protocol, challenge.Protocol, challenge.Nonce, hello.Nonce)
	return hex.EncodeToString(mac.Sum(nil))
}
