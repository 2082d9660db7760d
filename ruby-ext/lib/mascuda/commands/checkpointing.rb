# frozen_string_literal: true

module MasCUDA
  module Commands
    # --checkpoint, --checkpoint-every and --resume of `mascuda run`.
    class Checkpointing
      attr_reader :path

      def initialize
        @path = nil
        @every = nil
        @source = nil
        @saved_at = nil
      end

      def describe(options)
        options.on("--checkpoint FILE", "Save the simulation at the end") { |path| @path = path }
        options.on("--checkpoint-every N", "Also save it every N steps") do |word|
          @every = Settings.positive_number("--checkpoint-every", word)
        end
        options.on("--resume FILE", "Go on from a checkpoint, up to --steps in all") { |path| @source = path }
      end

      def check
        raise UsageError, "--checkpoint-every needs --checkpoint FILE" if @every && !@path

        AtomicFile.check(@path) if @path
      end

      # Nil for a new run. A job that resumes from its own checkpoint has none the first time.
      def resume(model, settings)
        source = @source or return
        return model.load(source, settings) if File.exist?(source)
        return if @path && File.expand_path(source) == File.expand_path(@path.to_s)

        raise UsageError, "there is no checkpoint #{Quotation.readable(source).inspect} to resume"
      end

      def steps_to_frame(steps) = @every&.then { |every| every - steps % every }

      def observe(simulation)
        every = @every
        finish(simulation) if every && (simulation.steps % every).zero?
      end

      def finish(simulation)
        file = path or return
        return if @saved_at == simulation.steps

        Checkpoints.save(file, Simulation.session_of(simulation), simulation.params)
        @saved_at = simulation.steps
      end
    end
  end
end
