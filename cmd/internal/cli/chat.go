package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/vbauerster/cupwriter"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/actors/generate"
	"github.com/troupe-array/troupe/plans/models"
	"github.com/troupe-array/troupe/plans/shard"
)

// maxPromptBytes is more than any model reads.
const maxPromptBytes = 64 << 20

func chatCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "chat [flags] MODEL_DIR",
		Short: "Talk with a language model",
		Long: "Reply to each line of a terminal or a pipe, with the language model in a Hugging Face folder\n" +
			"and its chat template. End a line with a backslash to go on, and the chat with Ctrl-D.",
		Example: "  troupe chat SmolLM2-135M-Instruct\n" +
			"  echo 'Name a colour.' | troupe chat SmolLM2-135M-Instruct --system 'Be brief.'",
		Args: arguments("MODEL_DIR"),
	}
	c, flags := &chat{cmd: cmd}, cmd.Flags()
	system := flags.String("system", "", "begin with the system message `TEXT`")
	choosing := addDecodingFlags(cmd, &c.options, 2048)
	flags.BoolVar(&c.json, "json", false, "print one object for each reply")
	planning, running := addPlanFlags(cmd), addRuntimeFlags(cmd).withCluster(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := choosing.settle(); err != nil {
			return err
		}
		c.messages = opening(cmd, *system)
		return planning.use(cmd, args[0], func(model *models.Model, plan *shard.Plan) error {
			if c.model = model; model.CanChat() != nil {
				return model.CanChat()
			}
			return running.use(cmd, func(rt *actors.Runtime) error { return c.run(cmd.Context(), rt, plan) })
		})
	}
	return cmd
}

// opening is the system message, if there is one. An empty one replaces a template's own.
func opening(cmd *cobra.Command, system string) []models.Message {
	if !cmd.Flags().Changed("system") {
		return nil
	}
	return []models.Message{{Role: "system", Content: system}}
}

// chat is one use of the command.
type chat struct {
	cmd     *cobra.Command
	options generate.Options
	json    bool

	model    *models.Model
	session  *generate.Session
	messages []models.Message
}

func (c *chat) run(ctx context.Context, rt *actors.Runtime, plan *shard.Plan) error {
	generator, err := generate.Load(ctx, rt, c.model, plan)
	if err != nil {
		return err
	}
	c.session = generator.NewSession()
	file, isFile := c.cmd.InOrStdin().(*os.File)
	typed, lines := isFile && cupwriter.New(file, false).IsTerminal(), bufio.NewScanner(c.cmd.InOrStdin())
	lines.Buffer(nil, maxPromptBytes)
	for {
		if typed {
			fmt.Fprint(c.cmd.ErrOrStderr(), "> ")
		}
		message, err := nextMessage(ctx, lines)
		if message == "" || err != nil {
			return err
		}
		if strings.TrimSpace(message) == "" {
			continue
		}
		messages := append(slices.Clip(c.messages), models.Message{Role: "user", Content: strings.TrimSuffix(message, "\n")})
		switch prompt, err := c.encode(messages); {
		case err == nil:
			if err := c.reply(ctx, messages, prompt); err != nil {
				return err
			}
		case typed:
			warn(c.cmd, fmt.Sprint("that message is left out: ", err))
		default:
			return err
		}
	}
}

// nextMessage is a line and those that backslashes join to it, or "" at the end. An interrupt need not wait for it.
func nextMessage(ctx context.Context, lines *bufio.Scanner) (string, error) {
	read := make(chan string, 1)
	go func() {
		var message strings.Builder
		for more := true; more && lines.Scan(); {
			var line string
			line, more = strings.CutSuffix(lines.Text(), `\`)
			message.WriteString(line + "\n")
		}
		read <- strings.TrimPrefix(message.String(), "\ufeff")
	}()
	select {
	case message := <-read:
		return message, lines.Err()
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

func (c *chat) encode(messages []models.Message) ([]int, error) {
	prompt, err := c.model.EncodeChat(messages)
	if err == nil && len(prompt) > c.model.Positions() {
		err = fmt.Errorf("the chat would have %d tokens, and the model reads %d", len(prompt), c.model.Positions())
	}
	return prompt, err
}

func (c *chat) reply(ctx context.Context, messages []models.Message, prompt []int) error {
	out := c.cmd.OutOrStdout()
	if !c.json {
		c.options.OnToken = func(_, _ int, text string) error {
			_, err := io.WriteString(out, text)
			return err
		}
	}
	r, err := c.session.Generate(ctx, prompt, c.options)
	if err != nil {
		return err
	}
	said, err := c.model.Decode(r.IDs)
	if err != nil {
		return err
	}
	if c.messages = append(messages, models.Message{Role: "assistant", Content: said}); c.json {
		return printResult(out, prompt, r, true)
	}
	_, err = fmt.Fprintln(out)
	switch r.Stop {
	case generate.MaxTokens:
		warn(c.cmd, fmt.Sprintf("the reply was cut at --max-tokens %d", c.options.MaxTokens))
	case generate.MaxPositions:
		warn(c.cmd, fmt.Sprintf("the reply was cut at the model's limit of %d positions", c.model.Positions()))
	default:
	}
	return err
}
