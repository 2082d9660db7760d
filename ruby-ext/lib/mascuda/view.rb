# frozen_string_literal: true

require "digest/sha2"
require "json"
require "securerandom"
require "socket"
require "tmpdir"
require "uri"

require_relative "view/text"
require_relative "view/inbox"
require_relative "view/pace"
require_relative "view/plots"
require_relative "view/recipe"
require_relative "view/showing"
require_relative "view/player"
require_relative "view/definitions"
require_relative "view/director"
require_relative "view/watcher"
require_relative "view/encoder"
require_relative "view/form"
require_relative "view/routes"
require_relative "view/gate"
require_relative "view/server"

module MasCUDA
  # What `mascuda view` serves. Only the Player's thread touches the running simulation. The server's threads hand it
  # work, and do all that can be slow themselves: compiling, encoding and sending.
  module View
    # A request that will not be served, with its HTTP status.
    class Refusal < Error
      attr_reader :status

      def initialize(status, message)
        super(message)
        @status = status
      end
    end

    def self.now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
  end

  private_constant :View
end
