# frozen_string_literal: true

module MasCUDA
  module Pictures
    # The region that a picture shows: a Scale for each of its axes.
    class Stage
      # A grid this narrow and this long is a road.
      MOST_LANES = 8
      LANE_ASPECT = 16

      attr_reader :layers, :scales

      def initialize(layers)
        @layers = layers
        @home = layers.fetch(0).home
        @scales = []
        @fitted = false
      end

      def axes = scales.size

      # Whether its axes are found from where the agents are.
      def fitted? = @fitted

      # Whether the agents must be looked at before any picture can be laid out.
      def unknown? = scales.empty?

      def lanes
        size = @home.is_a?(Blueprint::Lattice) ? @home.size : []
        size.size == 2 && size.fetch(1) <= MOST_LANES && size.fetch(0) >= LANE_ASPECT * size.fetch(1) ? size.fetch(1) : 1
      end

      # Whether it is drawn with time as its second axis.
      def timeline? = axes == 1 || (axes == 2 && @home.is_a?(Blueprint::Lattice) && road?)

      # `counts` are those of the layers.
      def update(params, counts)
        size = size_now(params, counts)
        @fitted = size.nil?
        @scales = size.map { |side| Scale.new(0.0, side.to_f) } if size
      end

      # Returns whether the axes had to change.
      def fit(surveys)
        return false unless fitted?

        found = surveys.map(&:axes).max.to_i
        was_unknown = unknown?
        @scales = Array.new(found) { Scale.new } if was_unknown
        scales.each_with_index.map { |scale, axis| scale.fit(*reach(surveys, axis)) }.any? || was_unknown
      end

      def check_axes(surveys)
        layers.zip(surveys) do |layer, survey|
          declared = layer.population.draw_at
          next unless declared&.extent && survey && survey.axes != axes

          declared.place.refuse("draw_at gives places with #{survey.axes} axes, but the picture's size: has #{axes}",
                                hint: "give a size for each axis", at: :size)
        end
      end

      private

      def road? = lanes > 1 || scales.fetch(1).span <= 1

      def size_now(params, counts)
        return layers.fetch(0).cells(counts.fetch(0)).first(2) if layers.fetch(0).in_rows?
        return @home.size unless @home == :declared

        sized = layers.map(&:population).find { |population| population.draw_at&.extent } or return
        Sizes.new(params.keys, params.to_h).drawn(sized.name, sized.draw_at)
      end

      def reach(surveys, axis)
        found = surveys.zip(layers).select { |survey, _| survey.least.fetch(axis) <= survey.most.fetch(axis) }
        [found.map { |survey, _| survey.least.fetch(axis) }.min || 1.0,
         found.map { |survey, layer| survey.most.fetch(axis) + (layer&.whole? ? 1 : 0) }.max || 0.0]
      end
    end
  end
end
