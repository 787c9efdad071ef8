-- +goose Up
-- A process is calling a model for the tenant, or has left calls to be made.
ALTER TABLE tenants ADD COLUMN calling boolean NOT NULL DEFAULT false;
