# frozen_string_literal: true

require_relative "sweep/plan"
require_relative "sweep/result"
require_relative "sweep/table"
require_relative "sweep/journal"
require_relative "sweep/workshop"
require_relative "sweep/runner"
require_relative "sweep/machine"
require_relative "sweep/gate"
require_relative "sweep/lanes"

module MasCUDA
  # Makes every run of a Plan, many at a time, and gathers their rows:
  #
  #   Sweep.new(plan, journal: "flow.journal").table
  class Sweep
    autoload :Cluster, File.join(__dir__.to_s, "sweep/cluster")

    # The option `journal:`, and the settings without it. As with other options, a param of that name hides it.
    def self.split_journal(declarations, given)
      settings = given.transform_keys { |name| Wording.symbol(name) }
      nested = settings[:options]
      is_nested = nested.is_a?(Hash) && nested.key?(:journal)
      return [nested[:journal], settings.merge(options: nested.except(:journal))] if is_nested
      return [nil, settings] if declarations.params.any? { |param| param.name == :journal }

      [settings[:journal], settings.except(:journal)]
    end

    # How many runs came from the journal.
    attr_reader :resumed

    # `journal` is a path or nil. With a `cluster`, this process is its rank 0.
    def initialize(plan, journal: nil, cluster: nil)
      @plan = plan
      @path = journal
      @cluster = cluster
      @results = {}
      @resumed = 0
    end

    # Yields the number of finished runs whenever it has grown.
    def table
      Journal.open(@path, @plan) do |journal|
        journal&.each { |result| @results[result.run] = result }
        @resumed = @results.size
        make_runs do |result|
          journal&.append(result) unless result.error
          @results[result.run] = result
          yield @results.size if block_given?
        end
      end
      Table.new(@plan, Array.new(@plan.size) { |run| @results.fetch(run) })
    end

    private

    def make_runs(&)
      runs = Queue.new
      @plan.size.times { |run| runs << run unless @results.key?(run) }
      runs.close
      cluster = @cluster
      return cluster.lead(@plan, runs, &) if cluster

      count = runs.size
      return if count.zero?

      Lanes.open(Machine.new(@plan, count), Runner.new(@plan, count), runs) do |lanes|
        count.times { yield lanes.take }
      end
    end
  end

  private_constant :Sweep
end
