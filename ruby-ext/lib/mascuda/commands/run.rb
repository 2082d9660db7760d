# frozen_string_literal: true

require_relative "profile"
require_relative "progress_bar"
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
        @transfers = Transfers.new
      end

      private

      def describe(options)
        options.separator("#{Run.summary}.")
        super
        options.on("--steps N", "Steps to make (default: #{@steps})") { |word| @steps = check_steps(word) }
        @transfers.describe(options)
        options.on("--profile[=kernels]", "Show the time that a step spends in each rule, or each kernel") do |word|
          @profile = word ? UsageError.check_choice("--profile", word, Profile::DETAILS) : :rules
        end
      end

      def perform(operands)
        model, settings = load_model(model_file(operands))
        simulation = start_simulation(model, settings.merge(@options))
        @transfers.start(simulation)
        workload = Workload.new(simulation, model.__send__(:declarations).populations, @steps)
        interrupted = false
        seconds = Stopwatch.time { interrupted = !advance(workload) }
        @transfers.finish(simulation)
        print_facts(run_facts(simulation, workload, seconds, interrupted) + result_facts(simulation))
        print_profile(simulation)
        raise Interrupt if interrupted
      ensure
        simulation&.close
      end

      # Only the last metrics are shown, so none are recorded, unless they go to a file or a profile.
      def start_simulation(model, settings)
        return model.new(@transfers.metrics? ? settings : settings.merge(record_every: nil)) unless @profile

        compiled_blueprint(model, settings, "no profile")
        model.new(settings).tap { |simulation| with_engine(simulation, &:start_profile) }
      end

      def print_profile(simulation)
        detail = @profile or return
        puts "", Profile.new(with_engine(simulation, &:profile), simulation.steps).lines(detail)
      end

      # False after Ctrl-C.
      def advance(workload)
        ProgressBar.fits?($stderr) ? ProgressBar.new($stderr).run(workload, @steps) : workload.run(@steps)
        true
      rescue Interrupt
        false
      end

      def run_facts(simulation, workload, seconds, interrupted)
        ending = (" (interrupted)" if interrupted) || (" (stop_when held)" if simulation.stopped?)
        speed = (workload.agent_steps / seconds).round
        time = "#{seconds.round(3)} s in all#{", profiled" if @profile}"
        [["backend", simulation.backend], ["seed", simulation.seed], *size_facts(workload),
         ["steps", "#{grouped(simulation.steps)}#{ending}"],
         ["speed", "#{grouped(speed)} agent-steps per second (#{time})"]]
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
