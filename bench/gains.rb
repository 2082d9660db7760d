# frozen_string_literal: true

require_relative "report"
require_relative "tools"

# Times each workload as it is compiled by default and with the fast paths off. Both must end in the same bits.
class Gains < Report
  FAST_PATHS_OFF = "specialised=0 simd_width=1 unroll=1 tile=0 prefilter=0 speculate=0 warp_per_agent=0 persistent=0 " \
                   "wide_fields=1 neighbor_counts=0 claim_filters=0 dense_bids=0 worklist=0 marked_cells=0 " \
                   "sparse_claims=0 private_adds=0 plain_indexes=1"
  COLUMNS = { "Workload" => 16, "Size" => 10, "Steps" => 5, "Default" => 7, "Fast paths off" => 7, "Gain" => 5,
              "Digests" => 6 }.freeze

  private

  def legend = "Times are milliseconds a step. Off is `MASCUDA_KNOBS=\"#{FAST_PATHS_OFF}\"`."

  def cells(workload, size, steps)
    time = -> { workload.time(size, steps, @backend, threads: @threads, digest: workload.math == :exact) }
    usual = time.call
    off = with_knobs(FAST_PATHS_OFF, &time)
    same = usual.digest == off.digest
    Tools.complain("the fast paths change the digest of #{workload.name}") unless same
    [workload.name, workload.label(size), usual.steps, Table.figure(usual.milliseconds), Table.figure(off.milliseconds),
     Table.ratio(off.milliseconds, usual.milliseconds), usual.digest && (same ? "same" : "DIFFER")]
  end

  def with_knobs(knobs)
    before = ENV.fetch("MASCUDA_KNOBS", nil)
    ENV["MASCUDA_KNOBS"] = knobs
    yield
  ensure
    ENV["MASCUDA_KNOBS"] = before
  end
end
