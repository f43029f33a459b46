package cluster

import (
	"context"
	"fmt"

	"github.com/asynkron/protoactor-go/remote"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-array/troupe/messages"
)

// Left alone, the remote package lets a peer stop any actor, or have any message relayed to a third
// machine, and it panics at a type that it does not know and at both of its unary calls.

func refuseCall(context.Context, any, *grpc.UnaryServerInfo, grpc.UnaryHandler) (any, error) {
	return nil, status.Error(codes.Unimplemented, "troupe takes only envelopes")
}

// guardStream ends a stream at the first thing in it that is not an envelope for the post.
func (t *transport) guardStream(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) (err error) {
	guarded := &guardedStream{ServerStream: stream, receive: t.receive}
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("%w: %v", messages.ErrMalformed, reason)
		}
		if err != nil && !guarded.broken {
			from, _ := peer.FromContext(stream.Context())
			t.log.Warn().Err(err).Stringer("peer", from.Addr).Msg("rejected a message")
			err = status.Error(codes.InvalidArgument, err.Error())
		}
	}()
	return handle(server, guarded)
}

type guardedStream struct {
	grpc.ServerStream
	receive func(*messages.Envelope)
	// broken is set if the stream has ended, through no fault of a message.
	broken bool
}

// RecvMsg delivers batches itself, and so returns only the messages that set up the connection.
func (s *guardedStream) RecvMsg(m any) error {
	for message, _ := m.(*remote.RemoteMessage); ; message.Reset() {
		if err := s.ServerStream.RecvMsg(m); err != nil {
			s.broken = status.Code(err) != codes.Internal && status.Code(err) != codes.ResourceExhausted
			return err
		}
		if message.GetMessageBatch() == nil {
			return nil
		}
		if err := s.deliver(message.GetMessageBatch()); err != nil {
			return err
		}
	}
}

func (s *guardedStream) deliver(batch *remote.MessageBatch) error {
	if len(batch.TypeNames) != 1 || batch.TypeNames[0] != string(proto.MessageName((*messages.Envelope)(nil))) {
		return fmt.Errorf("%w: it is not an envelope", messages.ErrMalformed)
	}
	for _, m := range batch.Envelopes {
		if len(batch.Targets) != 1 || batch.Targets[0].Id != postID || m.Target != 0 || m.SerializerId != 0 {
			return fmt.Errorf("%w: it is not protobuf for the post", messages.ErrMalformed)
		}
		e := &messages.Envelope{}
		if err := proto.Unmarshal(m.MessageData, e); err != nil {
			return fmt.Errorf("%w: %w", messages.ErrMalformed, err)
		}
		if err := attach(e, infoOf(s.Context()).reader); err != nil {
			return err
		}
		s.receive(e)
	}
	return nil
}
