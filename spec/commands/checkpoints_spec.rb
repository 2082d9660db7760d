# frozen_string_literal: true

RSpec.describe "The checkpoints of mascuda run", :unsanitized do
  include_context "with a command line"

  let(:job) { %w[run m.rb --seed 3 --backend ruby --import ants=in.csv] }

  before do
    write("in.csv", "age\n10\n")
    write("m.rb", <<~RUBY)
      MasCUDA.model do
        agents(:ants, count: 2) { field age: :int; rule(:grow) { @age += rand(9) } }
        metric(:total) { ants.sum(&:age) }
      end
    RUBY
  end

  def fact(result, name) = result.out[/^#{name} +(.*)/, 1]

  # Ends the job with a signal once it has saved, and returns its status.
  def signal_job(signal, *words)
    pid = spawn(*command("mascuda"), *job, *words, chdir: folder, out: File.join(folder, "out.txt"))
    sleep(0.01) until File.exist?(File.join(folder, "run.mck")) || Process.wait(pid, Process::WNOHANG)
    Process.kill(signal, pid)
    Process.wait2(pid).last
  end

  it "starts and resumes with one command, imports once, and ends as the unbroken run does" do
    again = job + %w[--checkpoint run.mck --resume run.mck]
    mascuda(*again, *%w[--steps 4])
    resumed = mascuda(*again, *%w[--steps 9 --metrics resumed.csv])
    unbroken = mascuda(*job, *%w[--steps 9 --metrics unbroken.csv])
    expect(%w[steps agents digest].map { fact(resumed, _1) }).to eq(["9 (resumed at 4)", "3", fact(unbroken, "digest")])
    expect(read("resumed.csv")).to eq(read("unbroken.csv"))
  end

  it "saves at multiples of --checkpoint-every" do
    signal_job(:KILL, *%w[--steps 1e9 --checkpoint run.mck --checkpoint-every 70])
    steps = fact(mascuda(*job, *%w[--steps 0 --resume run.mck]), "steps").delete(",").to_i
    expect(steps).to be_positive.and(satisfy { (_1 % 70).zero? })
  end

  it "saves where SIGTERM ends the run, and then dies of it" do
    status = signal_job(:TERM, *%w[--steps 1e9 --checkpoint run.mck --checkpoint-every 500])
    expect(status.termsig).to eq(Signal.list["TERM"])
    expect(read("out.txt")).to include(fact(mascuda(*job, *%w[--steps 0 --resume run.mck]), "digest"))
  end

  {
    %w[--checkpoint-every 5] => [2, /needs --checkpoint/], %w[--resume none.mck] => [2, /no checkpoint "none.mck"/],
    %w[--resume in.csv] => [1, /cannot load in.csv/], %w[--steps 1e11 --checkpoint no/a.mck] => [3, /cannot write/]
  }.each do |words, (status, message)|
    it("refuses #{words.join(" ")}") { expect(mascuda(*job, *words)).to fail_with_status(status, message) }
  end
end
