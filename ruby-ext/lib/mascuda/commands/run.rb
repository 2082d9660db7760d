# frozen_string_literal: true

require_relative "checkpointing"
require_relative "profile"
require_relative "progress_bar"
require_relative "showing"
require_relative "simulation_command"
require_relative "transfers"
require_relative "workload"

module MasCUDA
  module Commands
    # `mascuda run`
    class Run < SimulationCommand
      def self.summary = "Run a model, and print its metrics and digest"

      def initialize(name)
        super
        @steps = 100
        @profile = nil
        @simulation = nil
        @signal = nil
        @transfers = Transfers.new
        @checkpointing = Checkpointing.new
        @showing = Showing.new
      end

      private

      def describe(options)
        options.separator("#{Run.summary}.")
        super
        options.on("--steps N", "Steps to make in all (default: #{@steps})") { |word| @steps = check_steps(word) }
        [@transfers, @checkpointing, @showing].each { |files| files.describe(options) }
        options.on("--profile[=kernels]", "Show the time that a step spends in each rule, or each kernel") do |word|
          @profile = word ? UsageError.check_choice("--profile", word, Profile::DETAILS) : :rules
        end
      end

      def perform(operands)
        model, settings = load_model(model_file(operands))
        simulation = start_simulation(model, settings.merge(@options))
        workload = Workload.new(simulation, @steps, [@checkpointing, @showing])
        seconds = @showing.around(simulation, @steps) { Stopwatch.time { @signal = advance(workload) } }
        [@checkpointing, @transfers, @showing].each { |files| files.finish(simulation) }
        print_facts(run_facts(simulation, workload, seconds, !@signal.nil?) + result_facts(simulation))
        print_profile(simulation, workload)
        @signal&.then { |signal| raise signal }
      ensure
        @simulation&.close
      end

      def start_simulation(model, settings)
        compiled_blueprint(model, settings, "no profile") if @profile
        @checkpointing.check
        resumed = @checkpointing.resume(model, settings)
        simulation = @simulation = resumed || model.new(records? ? settings : settings.merge(record_every: nil))
        check_outputs(simulation)
        @transfers.import(simulation) unless resumed
        with_engine(simulation, &:start_profile) if @profile
        simulation
      end

      # Only the last metrics are shown, so none are recorded, unless they go to a file or a profile.
      def records? = @transfers.metrics? || @showing.metrics? || !@checkpointing.path.nil? || !@profile.nil?

      # A mistake in an output must not cost a run.
      def check_outputs(simulation)
        @transfers.check(simulation)
        @showing.check(simulation)
        paths = [*@transfers.paths, *@showing.paths, @checkpointing.path].compact.map { |path| File.expand_path(path) }
        twice, = paths.tally.find { |_, count| count > 1 }
        raise UsageError, "#{twice} would be written twice" if twice
      end

      def print_profile(simulation, workload)
        detail = @profile or return
        puts "", Profile.new(with_engine(simulation, &:profile), workload.steps_made).lines(detail)
      end

      # Returns the signal that cut the run short: Ctrl-C, or the SIGTERM with which a scheduler ends a job.
      def advance(workload)
        bar = (ProgressBar.new($stderr) if ProgressBar.fits?($stderr))
        bar ? bar.run(workload, @steps) : workload.run(@steps - workload.steps)
        nil
      rescue SignalException => e
        e
      end

      def run_facts(simulation, workload, seconds, interrupted)
        ending = (" (interrupted)" if interrupted) || (" (stop_when held)" if simulation.stopped?)
        ending = "#{ending} (resumed at #{grouped(workload.first_step)})" if workload.first_step.positive?
        speed = (workload.agent_steps / seconds).round
        time = "#{seconds.round(3)} s in all#{", profiled" if @profile}"
        [["backend", backend_of(simulation)], ["seed", simulation.seed], *size_facts(workload),
         ["steps", "#{grouped(simulation.steps)}#{ending}"],
         ["speed", "#{grouped(speed)} agent-steps per second (#{time})"]]
      end

      def backend_of(simulation)
        name = simulation.backend
        name.is_a?(String) ? "#{name} (#{with_engine(simulation) { |engine| engine.workshop.device }})" : name.to_s
      end

      def size_facts(workload)
        agents = grouped(workload.agents)
        agents += " (#{grouped(workload.first_agents)} at the start)" if workload.agents != workload.first_agents
        return [["agents", agents]] if workload.cells.zero?

        cells = grouped(workload.cells)
        agents == "0" ? [["cells", cells]] : [["agents", agents], ["cells", cells]]
      end

      def result_facts(simulation)
        metrics = (simulation.metrics.keys - [:step]).map { |name| [name.to_s, simulation.metric(name).inspect] }
        [*metrics, ["digest", simulation.digest]]
      end
    end
  end
end
