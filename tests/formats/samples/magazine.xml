<annotation><filename>food_1</filename><size><width>225</width><height>300</height></size><layout>
<element label="image" polygon_x="0 225 225 0" polygon_y="0 0 120 120"/>
<element label="text" polygon_x="20 200 200 20" polygon_y="140 140 280 280"/>
</layout></annotation>
